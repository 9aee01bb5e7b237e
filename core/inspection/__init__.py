"""Looking into lights: why one gives nothing, its scope in words, its pattern, false color."""

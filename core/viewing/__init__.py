"""What a camera sees of lights: glare on a screen, whole pictures, and tables for renderers."""

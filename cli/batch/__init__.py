"""Baking many scenes: which files, on which processes, and what became of each."""

"""Opening and saving whole scenes, in every format."""

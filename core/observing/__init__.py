"""What an eye sees of light points, and whether that is what was expected."""

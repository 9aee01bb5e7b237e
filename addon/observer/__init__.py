"""The panel that observes lights along a path."""

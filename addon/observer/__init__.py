"""The panel that observes lights along a path."""

MODULES = ("properties", "operators", "panels")

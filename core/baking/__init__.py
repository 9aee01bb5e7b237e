"""The parts of a bake that need no Blender: its options, its report and its arithmetic."""

"""GPU shaders."""

"""What scripts call. Everything here runs inside Blender."""

"""Files and settings, with no Blender."""

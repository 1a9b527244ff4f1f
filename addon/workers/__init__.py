"""Blender processes that take requests. The launcher imports this, so it keeps to the standard library."""

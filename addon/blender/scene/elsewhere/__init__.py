"""Render a replica in another Blender. No render in this one can be kept from other scripts' handlers."""

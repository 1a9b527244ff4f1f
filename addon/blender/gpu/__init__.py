"""Blender's gpu module: a context, tables, textures, and materials compiled to GLSL."""

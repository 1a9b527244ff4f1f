"""Bake many assets, in Blender processes that may hang or crash.

The launcher runs this in the user's Python, so that one asset costs one Blender start. It, and all that it
imports, keeps to the standard library.
"""

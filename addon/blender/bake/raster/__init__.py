"""The fast renderer, on Blender's gpu module.

It first draws a visibility buffer, which names the nearest triangle at every sample, and then shades a few
samples of each texel. What it cannot reproduce exactly it refuses, by raising Unsupported.
"""

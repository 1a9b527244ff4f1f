"""Impostors inside Blender: the object and its material, a preview of the shader, and swapping."""

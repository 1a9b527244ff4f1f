"""The files of a sprite sheet."""

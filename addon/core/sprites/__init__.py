"""Sprite sheets: their views, their light and their packing."""

"""Boxes, visibility and drawings of things on screen."""

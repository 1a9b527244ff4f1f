"""Cameras as plain data, for both products."""

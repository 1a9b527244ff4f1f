"""Bake, check, export and place impostors."""

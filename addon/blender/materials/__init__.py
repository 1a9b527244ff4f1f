"""What a material means for the maps, worked out once for both renderers."""

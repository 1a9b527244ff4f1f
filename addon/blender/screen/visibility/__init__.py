"""What hides what: depth pictures from the rasteriser where it can draw the scene, and else from Cycles."""

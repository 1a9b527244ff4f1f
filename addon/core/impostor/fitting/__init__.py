"""Fit a packed atlas to pictures of its source, so that the shader's result is right between the cells."""

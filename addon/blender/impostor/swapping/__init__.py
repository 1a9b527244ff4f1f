"""Show an impostor in place of its source beyond a distance from the camera."""

"""Where it is on screen."""

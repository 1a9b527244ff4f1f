"""The one source of the impostor's shader, and its translators."""

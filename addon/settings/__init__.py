"""Settings, each declared once, and presets of them."""

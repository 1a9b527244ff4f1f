"""A model in motion: its clips, playing one, and its poses."""

"""The one reader of the user's scene: what a render would show at any frame."""

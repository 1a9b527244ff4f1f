"""Work on a file that opening.py has opened for a command. Nothing here is for the user's own scene."""

"""The command line. Parsing needs neither Blender nor numpy: commands import the API when they run."""

"""The files that `project` and `camera` read and write."""

"""What Blender's importers leave to us: finding a model's files, mending it, and naming its faults."""

"""Points, boxes, visibility and annotation of a scene's objects."""

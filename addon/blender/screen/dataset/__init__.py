"""Read the labels of a data set from a scene, and draw them."""

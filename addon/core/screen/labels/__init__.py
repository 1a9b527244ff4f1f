"""The labels of a data set: masks, outlines, keypoints and poses."""

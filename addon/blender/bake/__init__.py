"""From objects to an atlas, and how good that is."""

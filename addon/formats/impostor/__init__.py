"""The sidecar and the quality report."""

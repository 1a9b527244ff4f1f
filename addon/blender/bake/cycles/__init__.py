"""The general renderer, and the reference: one small Cycles render for each view."""

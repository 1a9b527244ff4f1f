"""Framing, packing and scoring an atlas."""

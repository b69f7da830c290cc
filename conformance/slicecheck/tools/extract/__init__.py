"""Turns the slices and splits of a model into cases."""

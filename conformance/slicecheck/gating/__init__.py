"""Baselines, and their update."""

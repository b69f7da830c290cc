"""Runtimes that load a model."""

"""Errors, files, limits and progress: what every layer needs."""

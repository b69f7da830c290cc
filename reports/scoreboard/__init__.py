"""Runs every bundled runtime, and writes reports/README.md from the results."""

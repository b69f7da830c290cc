"""Judges an implementation on generated cases, with the live oracle."""

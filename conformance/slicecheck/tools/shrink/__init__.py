"""Makes a failure minimal, and writes what reproduces it."""

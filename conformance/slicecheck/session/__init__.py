"""One whole run: its options, its settings and its gate."""

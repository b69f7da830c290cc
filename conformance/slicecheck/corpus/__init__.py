"""Cases, their goldens, and ways to select them."""

"""Exports cases to targets that have no Python, and judges what comes back from them."""

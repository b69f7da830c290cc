"""Views of a run. None reads a case file or calls the implementation."""

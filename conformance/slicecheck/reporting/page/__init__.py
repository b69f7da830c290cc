"""The HTML report's data, scripts and style."""

"""From results to a verdict: baselines, and comparing runs."""

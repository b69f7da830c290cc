"""Views of a run. Each reads the stored results and nothing else."""

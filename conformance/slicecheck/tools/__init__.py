"""What users do beside a run: shrink, sweep, regenerate, extract, export and start an adapter."""

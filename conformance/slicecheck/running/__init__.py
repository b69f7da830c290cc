"""Runs adapters and the oracle in worker processes, and judges what comes back."""

"""Runs adapters and the oracle on cases, in workers."""

"""Faulty optimisers: rewrite passes that are right on every operator alone. Each module of them has a list `FAULTS`."""

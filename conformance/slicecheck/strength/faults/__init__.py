"""The faults, one module per kind. Each module has a list `FAULTS`."""

"""Measures a set of cases by the faulty kernels that it catches."""

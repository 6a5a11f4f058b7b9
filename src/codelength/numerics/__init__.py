"""Quadrature, root finding, special functions and compilation."""

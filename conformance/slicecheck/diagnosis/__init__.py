"""Groups failures into causes."""

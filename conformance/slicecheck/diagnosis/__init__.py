"""Why cases fail: one failure explained, many grouped into causes, and one made minimal."""

"""Written text with its layout: cells, fields, tables and charts."""

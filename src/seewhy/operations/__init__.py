"""What programs can ask of a scene. Each operation is declared once, and the rest is derived from that."""

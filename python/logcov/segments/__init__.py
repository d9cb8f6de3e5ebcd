"""Sources to Segments: one or many, cached or on a cluster."""

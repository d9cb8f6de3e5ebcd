"""`logcov label`: a page, served from the user's own machine, that learns as they mark."""

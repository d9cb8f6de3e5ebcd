"""The labels that logcov gives by itself. No class may use them."""

NO_MOTION = "(no motion)"
UNKNOWN = "(unknown)"
NO_SIGNAL = "(no signal)"
RESERVED = (NO_MOTION, UNKNOWN, NO_SIGNAL)

"""An actor's frames to covariances. Each feature set is one file, and one entry in `table.py`."""

"""The core's matrices: covariances, logarithms, nearest neighbours and sparse codes."""

"""The compiled core. It is a package so that every layer may import it, and no more than it."""

from logcov._core._core import *  # noqa: F403

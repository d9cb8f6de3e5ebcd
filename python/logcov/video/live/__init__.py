"""Cameras, addresses and pipes."""

from logcov.video.live.feed import Feed

__all__ = ["Feed"]

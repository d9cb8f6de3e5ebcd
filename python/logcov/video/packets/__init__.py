"""Packets to timed frames that can be trusted, for files and live sources alike."""

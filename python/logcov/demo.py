"""Synthetic clips: a jointed figure that acts before a textured wall."""

from logcov.datasets.drawing import ACTIONS, draw_clip, draw_recording, draw_scene

__all__ = ["ACTIONS", "draw_clip", "draw_recording", "draw_scene"]

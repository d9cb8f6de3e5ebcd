"""Frames to who is where: the empty scene, and the silhouettes in front of it."""

"""Vectors to matches, kinds and suggestions: what can be said of video that has no labels."""

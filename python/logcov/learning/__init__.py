"""Vectors to scores, confidence and novelty. The model, and its file."""

"""Scores to timelines, and the timelines' summaries and scoring."""

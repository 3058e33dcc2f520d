"""Scoring detections against truths."""

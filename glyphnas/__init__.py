"""Finds the best feature pyramid for a scene-text detector, on your own pictures."""

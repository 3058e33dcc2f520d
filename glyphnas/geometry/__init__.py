"""Quadrilaterals and rotated boxes."""

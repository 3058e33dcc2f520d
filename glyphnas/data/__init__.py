"""Labelled pictures: formats, splits, crops and synthetic scenes."""

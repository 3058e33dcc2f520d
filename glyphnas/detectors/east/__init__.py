"""EAST and NEAST: a score and a box at every cell."""

"""An architecture as plain data."""

"""One function for each command, wiring the rest; MLflow; reports."""

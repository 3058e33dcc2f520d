"""The report folders of `evaluate` and `data check`."""

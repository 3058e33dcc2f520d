"""What each command takes, declared once for flags, YAML and Python. Quick to import."""

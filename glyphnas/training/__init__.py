"""The one training loop, and what children and full models feed it."""

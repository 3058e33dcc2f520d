"""The search loop, its journal and its strategies."""

"""Ray: starting or joining it, and the executor on Tune."""

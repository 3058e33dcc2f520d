"""How a long command tells its caller what it is doing."""


class Progress:
    """Says nothing. The command line passes one that draws; a program may pass its own."""

    def note(self, text: str) -> None:
        """Something worth a line of its own."""

    def update(self, stage: str, fraction: float, detail: str = "") -> None:
        """`stage` is done to `fraction`, from 0 to 1."""

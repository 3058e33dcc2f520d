from dataclasses import dataclass
from pathlib import Path

from glyphnas.experiments.settings.learning import check_at_least


@dataclass(frozen=True, kw_only=True)
class SynthSettings:
    """Draw synthetic scenes with text, labelled in the ICDAR 2015 format.

    Args:
        out: A new folder, which gets train/ and test/.
        train: The number of training scenes.
        test: The number of test scenes.
        lines: Draw and label whole lines, as MSRA-TD500 does, and not single words.
        seed: Fixes the scenes.
    """

    out: Path
    train: int = 400
    test: int = 100
    lines: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        check_at_least(1, train=self.train)
        check_at_least(0, test=self.test, seed=self.seed)

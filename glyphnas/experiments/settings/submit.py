import re
from dataclasses import KW_ONLY, dataclass

from glyphnas.errors import InputError

LONG_COMMANDS = "search", "train", "audit", "compare"


@dataclass(frozen=True)
class SubmitSettings:
    """Run a long command as a Ray Job, follow it, and bring its --out back.

    The job outlives this process: the same command, run again, takes it up where it is.

    Args:
        command: After `--`: search, train, audit or compare, with its arguments. Paths that exist
            here are sent along, and the others are taken as the cluster's.
        address: The cluster's dashboard, as http://HOST:8265.
    """

    command: tuple[str, ...]
    _: KW_ONLY
    address: str

    def __post_init__(self) -> None:
        if not re.fullmatch(r"https?://\S+", self.address):
            raise InputError(f"address {self.address}: expected a URL such as http://HOST:8265")
        if not self.command or self.command[0] not in LONG_COMMANDS:
            raise InputError(f"submit runs one of {', '.join(LONG_COMMANDS)}, given after --")

"""The command line, made from the settings dataclasses."""

import gc
import json as json_module
import signal
import sys
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, CycloptsError, Parameter, config

from glyphnas.cli.display import display
from glyphnas.errors import GlyphnasError
from glyphnas.experiments.commands import command_name, run_command
from glyphnas.experiments.settings.audit import AuditSettings
from glyphnas.experiments.settings.check import CheckSettings
from glyphnas.experiments.settings.compare import CompareSettings
from glyphnas.experiments.settings.convert import ConvertSettings
from glyphnas.experiments.settings.evaluate import EvaluateSettings
from glyphnas.experiments.settings.export import ExportSettings
from glyphnas.experiments.settings.predict import PredictSettings
from glyphnas.experiments.settings.search import SearchSettings
from glyphnas.experiments.settings.show import ShowSettings
from glyphnas.experiments.settings.submit import SubmitSettings
from glyphnas.experiments.settings.synth import SynthSettings
from glyphnas.experiments.settings.train import TrainSettings
from glyphnas.experiments.settings.ui import UiSettings
from glyphnas.files import read_yaml

COMMANDS = (
    SearchSettings,
    TrainSettings,
    PredictSettings,
    EvaluateSettings,
    CompareSettings,
    AuditSettings,
    ExportSettings,
    SubmitSettings,
    ShowSettings,
    UiSettings,
)
DATA_COMMANDS = CheckSettings, ConvertSettings, SynthSettings

app = App(
    name="glyphnas",
    help="Find the best feature pyramid for a scene-text detector, on your own pictures.",
    default_parameter=Parameter(negative_iterable=()),
    help_format="plaintext",  # for the list of commands, to which Markdown would add half the time
)
data = App(name="data", help="Check, convert or draw labelled pictures.", sort_key=len(COMMANDS))
app.command(data)
for group, commands in ((app, COMMANDS), (data, DATA_COMMANDS)):
    for position, command in enumerate(commands):
        group.command(command, name=command_name(command), sort_key=position, help_format="md")


@app.meta.default
def _launch(
    *tokens: Annotated[str, Parameter(show=False, allow_leading_hyphen=True)],
    json: Annotated[bool, Parameter(negative=())] = False,
    settings: Path | None = None,
) -> None:
    """
    Args:
        json: Print one JSON object on standard output.
        settings: A YAML file of the command's settings. Flags win over it.
    """
    given = read_yaml(settings) if settings else {}
    values = config.Dict({k.replace("_", "-"): v for k, v in given.items()}, source=str(settings))
    app.config = [lambda command, _, arguments: values(command, (), arguments)]
    make, arguments, _ = app.parse_args(tokens, exit_on_error=False, print_error=False)
    chosen = make(*arguments.args, **arguments.kwargs)
    if chosen is not None:  # None after printing help
        _run(chosen, json)


def _run(settings: Any, as_json: bool) -> None:
    with redirect_stdout(sys.stderr), display() as progress:  # libraries print, too
        outcome = run_command(settings, progress)
    if as_json:
        print(json_module.dumps(outcome.to_json()))
    else:
        print(import_module(f"glyphnas.cli.{command_name(settings)}").present(outcome))


def main() -> None:
    app.meta.suppress_keyboard_interrupt = False
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app.meta(sys.argv[1:], exit_on_error=False, print_error=False)
    except CycloptsError as error:
        _fail(f"{error} See --help.", 2)
    except GlyphnasError as error:
        _fail(str(error), 1)
    except BrokenPipeError:
        sys.exit(141)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 1)
    except KeyboardInterrupt:
        _fail("stopped; a search or a training run resumes with the same command", 130)
    gc.freeze()  # or Python would walk every library's objects on its way out


def _fail(message: str, status: int) -> None:
    print(f"glyphnas: {message}", file=sys.stderr)
    sys.exit(status)

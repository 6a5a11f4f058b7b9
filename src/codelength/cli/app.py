"""The commands, gathered into one program."""

import functools
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Annotated

import typer

from codelength.cli.output import discard, note

# Each is the function of that name in the module of that name.
COMMANDS = ("rank", "predict", "compare", "regress", "codes", "segment", "monitor", "summarize")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"codelength {version('codelength')}")
        raise typer.Exit


def _overview(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Which distribution fits, what comes next, where it changed, and is this value unusual?"""


def _until_unread(command: Callable[..., None]) -> Callable[..., None]:
    """A reader such as `head` may have had enough. Typer would call that a failure."""

    @functools.wraps(command)
    def run_command(**given: object) -> None:
        with suppress(BrokenPipeError):
            command(**given)

    return run_command


def build(arguments: list[str]) -> typer.Typer:
    """The program. When a command is named, only its module is imported."""
    app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_overview)
    if arguments == ["--version"]:
        return app
    for name in [name for name in COMMANDS if name in arguments[:1]] or COMMANDS:
        command = getattr(import_module(f"codelength.cli.{name}"), name)
        app.command(name)(_until_unread(command))
    return app


def _flush_output() -> None:
    """A reader that has gone is no error, and leaves the command's own status as it is."""
    try:
        sys.stdout.flush()
    except OSError as error:
        discard(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise


def run(arguments: list[str] | None = None) -> None:
    """Run and exit. Bad data or usage exits 2 with one message."""
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if sys.stdout is None:
            note("Error: Standard output is closed, so the result has nowhere to go.")
            sys.exit(2)
        try:
            build(arguments)(arguments, prog_name="codelength")
        finally:
            _flush_output()
    except BrokenPipeError:
        discard(sys.stdout)
        sys.exit(0)
    except MemoryError:
        note("Error: Out of memory. Use fewer groups, or split the data.")
        sys.exit(2)
    except (ValueError, OSError) as error:
        note(f"Error: {error}")
        sys.exit(2)

"""A session for each file that the command names, and the exit status of them all."""

import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import typer

from codelength.cli.output import note
from codelength.cli.watching import checkpoint
from codelength.cli.watching.feeds import is_pipe
from codelength.cli.watching.plan import Plan
from codelength.cli.watching.session import Session
from codelength.errors import DataError
from codelength.tables.opening import separate_tables


def watch(files: list[str], plan: Plan) -> None:
    """`plan` is for the first of the files."""
    piped = is_pipe(plan.file)
    plan.check(piped)
    tables = None if piped and len(files) == 1 else separate_tables(files)
    alarms = _alarms(plan) if tables is None else _alarms_of_each(plan, tables)
    if plan.fail_on_alarm and alarms:
        raise typer.Exit(1)


def _alarms(plan: Plan) -> int:
    with checkpoint.locked(plan.state):
        session = Session(plan)
        # A closed output ends the run quietly, but an alarm still sets the status.
        with suppress(BrokenPipeError):
            if is_pipe(plan.file):
                session.follow()
            else:
                session.go_through()
    return session.alarms


def _alarms_of_each(plan: Plan, tables: dict[str, str]) -> int:
    """One bad file does not stop the others from being watched."""
    if plan.plot or plan.train:
        raise ValueError("--plot and --train take one file. Name it.")
    if folder := plan.state and plan.state.resolve():
        tables = {
            k: file for k, file in tables.items() if folder not in Path(file).resolve().parents
        }
        if folder.is_file() or not tables:
            raise ValueError("Each file has its own state, so give --state a folder just for them.")
        folder.mkdir(parents=True, exist_ok=True)
    alarms, failures = 0, 0
    for name, file in tables.items():
        state = plan.state and plan.state / f"{quote(os.fsencode(name), safe='')}.json"
        try:
            alarms += _alarms(plan._replace(file=file, name=name, state=state))
        except (ValueError, OSError) as error:
            note(f"Error in {name}: {error}")
            failures += 1
    if failures:
        raise DataError(f"{failures:,} of the {len(tables):,} files could not be watched.")
    return alarms

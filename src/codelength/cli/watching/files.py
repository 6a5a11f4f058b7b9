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
from codelength.errors import DataError, NoValues
from codelength.formatting import counted
from codelength.tables.opening import expand, is_one_table, separate_tables


def watch(files: list[str], plan: Plan) -> None:
    """`plan` is for the first of the files."""
    plan.check(is_pipe(plan.file))
    alarms = _alarms_of_each(files, plan) if _are_several(files, plan.state) else _alarms(plan)
    if plan.fail_on_alarm and alarms:
        raise typer.Exit(1)


def _are_several(files: list[str], state: Path | None) -> bool:
    """A pattern may match more files at a later run, so its state is a folder from the start."""
    if len(files) == 1 and is_pipe(files[0]):
        return False
    names = expand(files)
    keeps_folder = state and (state.is_dir() or (names != files and not state.exists()))
    return bool(len(names) > 1 or not is_one_table(names[0]) or keeps_folder)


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


def _alarms_of_each(files: list[str], plan: Plan) -> int:
    """One bad file does not stop the others from being watched."""
    if plan.plot or plan.train:
        raise ValueError("--plot and --train take one file. Name it.")
    tables, others = separate_tables(files)
    if not tables:
        raise DataError(
            f"{plan.file!r} has no file with a table's ending. Give a pattern of names."
        )
    if folder := plan.state and plan.state.resolve():
        if folder.is_file() or any(
            folder in Path(each).resolve().parents for each in tables.values()
        ):
            raise ValueError("Each file has its own state, so give --state a folder just for them.")
        others = [each for each in others if folder not in Path(each).resolve().parents]
        folder.mkdir(parents=True, exist_ok=True)
    if others:
        note(f"Left out {counted(len(others), 'file')} of other kinds, such as {others[0]!r}.")
    alarms, failures = 0, 0
    for name, file in tables.items():
        state = plan.state and plan.state / f"{quote(os.fsencode(name), safe='')}.json"
        try:
            alarms += _alarms(plan._replace(file=file, name=name, state=state))
        except NoValues:
            note(f"{name} has no values yet.")
        except (ValueError, OSError) as error:
            note(f"Error in {name}: {error}")
            failures += 1
    if failures:
        raise DataError(f"{failures:,} of the {len(tables):,} files could not be watched.")
    return alarms

"""Run the command in this process."""

import contextlib
import io
import json
import sys
from typing import NamedTuple
from unittest import mock

from codelength.cli.app import run


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        def refuse(constant):
            raise AssertionError(f"{constant} is not JSON")

        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=refuse)


def codelength(*arguments, stdin=""):
    out, err = io.StringIO(), io.StringIO()
    piped = io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin.encode())))
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        mock.patch.object(sys, "stdin", piped),
    ):
        try:
            run(list(map(str, arguments)))
        except SystemExit as exit_:
            return Outcome(exit_.code or 0, out.getvalue(), err.getvalue())
    raise AssertionError("the command did not exit")

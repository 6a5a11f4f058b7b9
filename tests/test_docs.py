"""The manual's examples run as printed."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest
from running import codelength

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```(pycon|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))
    if BLOCK.search(page.read_text(encoding="utf-8"))
]


def run_console(block):
    for session in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        line, _, expected = session.replace("\\\n", " ").partition("\n")
        program, *arguments = shlex.split(line, comments=True)
        assert program == "codelength"
        status, out, err = codelength(*arguments)
        assert status == 0, err
        assert doctest.OutputChecker().check_output(expected, out, FLAGS), f"{line} printed\n{out}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {"__name__": "__main__"}
    for kind, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        if kind == "console":
            run_console(block)
            continue
        test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
        failures = []
        doctest.DocTestRunner(optionflags=FLAGS).run(test, out=failures.append, clear_globs=False)
        assert not failures, "".join(failures)
        names = test.globs

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from codelength.cli.app import build
from codelength.cli.data_options import families_named, with_input
from codelength.errors import BadValue, DataError


@pytest.mark.parametrize(
    ("given", "names"),
    [
        (["gev(location=0, scale=1),weibull"], ["gev(location=0, scale=1)", "weibull"]),
        (["mixture(normal, gamma(shape=2), 2)"], "mixture(normal, gamma(shape=2), 2)"),
        (["normal,gamma,", "weibull"], ["normal", "gamma", "weibull"]),
        (["gamma(shape=2,weibull"], "gamma(shape=2,weibull"),
        (None, None),
    ],
)
def test_families_are_split_at_commas_outside_parentheses(given, names):
    assert families_named(given) == names


@pytest.fixture
def ask(tmp_path):
    """Put a question to these texts as files, by way of the command line."""

    def ask(texts, *options, question=lambda x, families, **more: {"x": x.values, **more}):
        paths, answers = [tmp_path / f"{at}.csv" for at in range(len(texts))], []
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        app = typer.Typer()
        app.command()(with_input(lambda data: answers.append(data.ask(question, None))))
        CliRunner().invoke(app, [*map(str, paths), *options], catch_exceptions=False)
        return answers[0]

    return ask


@pytest.mark.parametrize("command", ["rank", "predict", "codes", "summarize"])
def test_each_fitting_command_has_the_options(command):
    shown = " ".join(CliRunner().invoke(build([command]), [command, "--help"]).output.split())
    for part in ("--upper NAME", "--below NAME", "--entry NAME", "0 takes them as exact"):
        assert part in shown


@pytest.mark.parametrize(
    ("text", "options", "keywords"),
    [
        ("x\n1\nNA\n2\n", [], set()),
        ("x\n<1\n2\n", [], {"below"}),
        ("x\n1+\n2\n", [], {"censored"}),
        ("x,f\n1,0\n", ["--below", "f"], {"below"}),
        ("x,f\n1,0\n", ["--censored", "f"], {"censored"}),
        ("x,u,e\n1,2,0\n", ["--upper", "u", "--entry", "e"], {"upper", "entry"}),
    ],
)
def test_a_keyword_is_passed_only_if_asked_for_or_marked(ask, text, options, keywords):
    assert ask([text], *options).keys() & {"censored", "below", "upper", "entry"} == keywords


def test_a_mark_in_one_file_gives_flags_for_all(ask):
    given = ask(["x\n1\nNA\n2\n", "x\n<3\n4\n", "x\n>5\n"])
    np.testing.assert_equal(given["x"], [1, 2, 3, 4, 5])
    assert given["below"].tolist() == [False, False, True, False, False]
    assert given["censored"].tolist() == [False, False, False, False, True]


def test_a_row_is_skipped_only_with_both_ends_missing(ask):
    given = ask(
        ["x,u,e\n,2,0\n,,\n3,,1\n"],
        "--upper",
        "u",
        "--entry",
        "e",
        question=lambda x, _, **more: {"x": x, **more},
    )
    np.testing.assert_equal(given["x"].values, [np.nan, 3])
    np.testing.assert_equal(given["upper"], [2, np.nan])
    assert (given["entry"].tolist(), given["x"].omitted) == ([0, 1], 1)


def test_a_bad_interval_is_reported_by_its_row(ask):
    def refuse(x, families, **more):
        raise BadValue("The ends are reversed", 1, "Swap them.")

    with pytest.raises(DataError, match="reversed at row 4"):
        ask(["x,u\n,2\n,\n5,3\n"], "--upper", "u", question=refuse)

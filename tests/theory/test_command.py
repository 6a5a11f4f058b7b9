"""`codelength codes`, and the manual's table of codes."""

from pytest import approx
from running import codelength
from theory import code_table

VALUES = "hours\n3\n5\n7\n18\n43\n"


def test_every_code_as_fit_plus_complexity():
    result = codelength("codes", "-", "--family", "exponential", "--json", stdin=VALUES).json()
    lengths = {row["code"]: row["length"] for row in result["codes"]}
    assert [lengths[name] for name in ("bayes", "cnml", "snml")] == approx([19.569542] * 3)
    assert lengths["mml87"] == approx(19.668743)
    for row in result["codes"]:
        assert row["length"] == approx(row["complexity"] - result["log_likelihood"])
    assert list(result["skipped"]) == ["nml"]


def test_the_best_family_by_default_with_reasons():
    status, out, _ = codelength("codes", "-", stdin=VALUES)
    assert status == 0
    assert "under the inverse_gaussian family" in out
    assert "No nml: it needs a range for each parameter" in out


def test_a_range_for_nml_and_a_picture(tmp_path):
    options = ["-f", "exponential", "--range", "mean=1:100", "--plot", tmp_path / "codes.svg"]
    assert codelength("codes", "-", *options, "--json", stdin=VALUES).json()["skipped"] == {}
    assert "mml87" in (tmp_path / "codes.svg").read_text()


def test_bad_usage():
    for options, message in (
        (["--range", "mean=1"], "mean=1:1000"),
        (["--family", "gama"], "Did you mean 'gamma'"),
        (["--family", "beta"], "row 2"),
    ):
        status, _, err = codelength("codes", "-", *options, stdin=VALUES)
        assert (status, message in err) == (2, True), err


def test_the_table_of_codes_is_current():
    assert code_table.table() in code_table.PAGE.read_text(encoding="utf-8")

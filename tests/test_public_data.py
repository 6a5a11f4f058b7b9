"""Published and independently computed answers, through the command."""

import pytest
from running import codelength

EVENT = ("--event", "event")
INSPECTED = ("-c", "after", "--upper", "by", "--weights", "count")
LATE = ("-c", "exit", *EVENT, "--entry", "entry")


def printed(figure):
    """Equal to within one in its last digit."""
    return pytest.approx(float(figure), abs=10.0 ** -len(figure.partition(".")[2]))


@pytest.fixture
def rank(public_data):
    def run(name, *options):
        answer = codelength("rank", public_data / name, *options, "--json").json()
        return answer | {row["family"]: row for row in answer.get("ranking", ())}

    return run


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("aircondit", (), {"exponential": "-68.1948", "weibull": "-67.6185"}),
        ("proschan_all", ("-c", "hours"), {"exponential": "-1178.7660", "weibull": "-1177.5848"}),
        ("ball_bearings", (), {"gamma": "-113.0298"}),
        (
            "groundbeef",
            (),
            {"gamma": "-1253.625", "weibull": "-1255.225", "lognormal": "-1261.319"},
        ),
        ("toxocara", (), {"poisson": "-507.5334", "negative_binomial": "-159.3441"}),
        ("horse_kicks", ("--weights", "frequency"), {"poisson": "-206.1067"}),
        ("gehan", ("-c", "weeks", *EVENT), {"exponential": "-116.8", "weibull": "-116.4054"}),
        ("shock_absorbers", EVENT, {"weibull": "-123.9954", "lognormal": "-124.6085"}),
        ("shock_absorbers", EVENT, {"gamma": "-124.2815", "normal": "-124.2301"}),
        ("genfan", EVENT, {"weibull": "-135.1527"}),
    ],
)
def test_log_likelihoods(rank, name, options, expected):
    answer = rank(f"{name}.csv", *options)
    for family, figure in expected.items():
        assert answer[family]["log_likelihood"] == printed(figure)


def test_parameters(rank):
    weibull = rank("ball_bearings.csv")["weibull"]["params"]
    assert weibull == pytest.approx({"shape": 2.102, "scale": 81.875}, abs=1e-3)
    assert rank("horse_kicks.csv", "--weights", "frequency")["poisson"]["params"]["rate"] == 0.61
    normal = rank("nist_numacc4.csv")["normal"]["params"]
    assert normal["mean"] == pytest.approx(10000000.2, rel=1e-15)
    assert normal["sd"] * (1001 / 1000) ** 0.5 == pytest.approx(0.1, rel=1e-8)


def test_winners(rank):
    assert rank("groundbeef.csv")["ranking"][0]["family"] == "gamma"
    assert rank("toxocara.csv", "-f", "counts")["ranking"][0]["family"] == "negative_binomial"


def test_groups(rank):
    assert len(rank("proschan_all.csv", "--by", "aircraft")["group"]) == 13
    arms = rank("gehan.csv", "-c", "weeks", *EVENT, "--by", "treat", "-f", "exponential")
    assert sum(arms["log_likelihood"]) == pytest.approx(-108.5, abs=0.05)


def test_heavy_censoring(rank):
    cage = rank("bearing_cage.csv", *EVENT, "--weights", "count")
    assert (cage["n"], cage["censored"]) == (1703, 1697)
    assert cage["lognormal"]["params"] == pytest.approx(
        {"meanlog": 10.754, "sdlog": 1.554}, abs=1e-3
    )
    for answer in (cage, rank("genfan.csv", *EVENT)):
        assert "no finite fit" in answer["skipped"]["inverse_gaussian"]


def test_an_event_log_with_a_tie(rank):
    coal = rank("coal_dates.csv", "-c", "date")
    assert (coal["n"], coal["zeros"], coal["unit"]) == (190, {"count": 1, "read_as": 0.5}, "days")
    assert {"gamma", "weibull", "lognormal"} <= set(coal)


@pytest.mark.parametrize(
    ("name", "column", "n", "mean"),
    [
        ("sao_paulo_traffic.csv", "slowness in traffic (%)", 135, 10.051852),
        ("smard_generation.csv", "Wind Onshore [MWh] Berechnete Auflösungen", 2192, 285095.5276),
        ("pump_work_orders.csv", "Date", 26, 112.692),
        ("purdue_outage.xlsx", "OUTAGE.DURATION", 1476, 2625.398),
    ],
)
def test_untidy_files(rank, name, column, n, mean):
    answer = rank(f"untidy/{name}", "-c", column, "-f", "normal")
    assert (answer["n"], answer["normal"]["params"]["mean"]) == (n, pytest.approx(mean, rel=3e-6))


def test_outages_of_no_length_keep_the_lifetime_families(rank):
    answer = rank("untidy/purdue_outage.xlsx", "-c", "OUTAGE.DURATION")
    assert answer["zeros"]["count"] == 78
    assert {"gamma", "weibull", "lognormal", "inverse_gaussian"} <= set(answer)


@pytest.mark.parametrize(
    ("name", "options", "family", "expected"),
    [
        ("cracks", INSPECTED, "weibull", "1.48477 2182.00 -309.6312"),
        ("turbine", INSPECTED, "weibull", "2.17578 46.7772 -189.2872"),
        ("manganese", (), "lognormal", "2.21590 1.35629 -91.9256"),
        ("channing", LATE, "weibull", "8.8996 1044.81 -1079.5115"),
        ("portpirie", ("-c", "SeaLevel", "-f", "gev"), "gev", "3.87475 0.19804 -0.05011 4.33906"),
        ("ball_bearings", ("-f", "log_logistic"), "log_logistic", "3.34658 63.9947 -113.3730"),
    ],
)
def test_parameters_and_log_likelihoods(rank, name, options, family, expected):
    fit = rank(f"{name}.csv", *options)[family]
    assert [*fit["params"].values(), fit["log_likelihood"]] == list(map(printed, expected.split()))


@pytest.mark.parametrize(
    ("name", "options", "family", "quantity", "expected"),
    [
        ("cracks", INSPECTED, "weibull", "B10", "479.3"),
        ("manganese", (), "lognormal", "mean", "23.004"),
        ("portpirie", ("-c", "SeaLevel", "--quantile", "0.99"), "gev", "B99", "4.688"),
    ],
)
def test_quantiles_and_means(rank, name, options, family, quantity, expected):
    answer = rank(f"{name}.csv", *options, "-f", family, "--intervals")
    found = answer["intervals"]["families"][family][quantity]
    assert found["estimate"] == printed(expected)
    assert found["lower"] < found["estimate"] < found["upper"]


def test_sea_levels_need_no_more_than_a_gumbel(rank):
    best = rank("portpirie.csv", "-c", "SeaLevel", "-f", "gev", "-f", "gumbel")["ranking"][0]
    assert (best["family"], best["log_likelihood"]) == ("gumbel", printed("4.21768"))


def test_losses_over_a_threshold(rank, public_data, tmp_path):
    header, *losses = (public_data / "danish.csv").read_text().split()
    large = tmp_path / "large.csv"
    large.write_text("\n".join([header, *(loss for loss in losses if float(loss) > 10)]))
    answer = rank(large, "-f", "generalized_pareto(threshold=10)")
    (fit,) = answer["ranking"]
    assert (answer["n"], fit["log_likelihood"]) == (109, printed("-374.8930"))
    assert fit["params"] == {"scale": printed("6.9755"), "shape": printed("0.49699")}


def test_non_detects_give_positive_limits(public_data):
    answer = codelength("predict", public_data / "manganese.csv", "--json").json()
    assert (answer["n"], answer["below"]) == (25, 6)
    assert 0 < answer["quantiles"]["0.01"] < 2
    assert 106.3 < answer["quantiles"]["0.99"] < 300


def test_faithful_has_two_populations(rank):
    ranked = {each["family"]: each for each in rank("faithful.csv", "-c", "waiting")["ranking"]}
    assert next(iter(ranked)).startswith("mixture(")
    normals = ranked["mixture(normal, 2)"]
    assert normals["log_likelihood"] == pytest.approx(-1034.0017, abs=1e-3)
    found = [normals["params"][name] for name in ("weight_1", "mean_1", "mean_2")]
    assert found == pytest.approx([0.3609, 54.615, 80.091], abs=2e-3)


def test_the_defective_fraction_is_found(rank):
    best = rank("defective.csv", "-c", "age", *EVENT, "--weights", "count")["ranking"][0]
    assert best["log_likelihood"] == pytest.approx(-11977.660, abs=1e-3)
    assert best["params"] == pytest.approx(
        {"shape": 1.30109, "scale": 170.983, "fraction": 0.12482}, rel=1e-5
    )

"""Finding a family by its name."""

import difflib
import inspect
import numbers
import re
from collections.abc import Iterable, Iterator
from functools import cache

from codelength.families.base.defective import Defective
from codelength.families.base.family import Family
from codelength.families.base.mixture import MOST_COMPONENTS, MixtureFamily
from codelength.families.base.spike import Spike
from codelength.formatting import listing

CONTINUOUS = ("exponential", "gamma", "weibull", "lognormal", "inverse_gaussian", "normal")
COUNTS = ("poisson", "geometric", "negative_binomial", "bernoulli")
SIGNED = ("laplace", "shifted_lognormal")
"""These join the continuous ones where some values are negative."""
OUT_OF = {"exposure": ("poisson", "negative_binomial"), "trials": ("binomial", "beta_binomial")}
SETS = {"continuous": CONTINUOUS, "counts": COUNTS}

FamilyLike = str | Family | type[Family]
Families = FamilyLike | Iterable[FamilyLike] | None

_WRITTEN_AS = {
    "mixture": "mixture(normal, 2)",
    "defective": "defective(weibull)",
    "spike": "spike(lognormal, at=0)",
}

# What other tools call them, where the spelling alone would not suggest ours.
_OTHER_NAMES = {
    "exp": "exponential",
    "gaussian": "normal",
    "gauss": "normal",
    "nbinom": "negative_binomial",
    "negbin": "negative_binomial",
    "betabinom": "beta_binomial",
    "invgauss": "inverse_gaussian",
    "wald": "inverse_gaussian",
    "invgamma": "inverse_gamma",
    "multinomial": "categorical",
    "mvn": "multivariate_normal",
    "double_exponential": "laplace",
    "fisk": "log_logistic",
    "t": "student_t",
    "genextreme": "gev",
    "genpareto": "generalized_pareto",
    "gpd": "generalized_pareto",
}


@cache
def exported() -> dict[str, type[Family]]:
    """Every family that has a file of its own in `codelength.families`, by title."""
    found: dict[str, type[Family]] = {}
    waiting = Family.__subclasses__()
    while waiting:
        each = waiting.pop()
        waiting += each.__subclasses__()
        title = vars(each).get("title", "")
        if each.__module__ == f"codelength.families.{title}" and not inspect.isabstract(each):
            found[title] = each
    return dict(sorted(found.items()))


def resolve(family: FamilyLike) -> Family:
    """A family from its object, its class or its name, such as `gamma` or `gamma(shape=2)`."""
    if isinstance(family, str):
        return _by_name(family)
    if isinstance(family, Family):
        return family
    if isinstance(family, type) and issubclass(family, Family):
        return family()
    raise TypeError(f"A family is a name or an object from codelength.families, not {family!r}.")


def _listed(families: FamilyLike | Iterable[FamilyLike]) -> list[FamilyLike]:
    return [families] if isinstance(families, str | Family | type) else list(families)


def mixture(families: FamilyLike | Iterable[FamilyLike], components: int | None = None) -> Family:
    """Populations that each follow a family: `mixture("normal", 2)`, or one for each in a list."""
    parts = list(map(resolve, _listed(families)))
    if len(parts) == 1 and components is not None:
        if not isinstance(components, numbers.Integral) or not 2 <= components <= MOST_COMPONENTS:
            raise ValueError(
                f"A mixture has 2 to {MOST_COMPONENTS} components, not {components!r}."
            )
        parts *= components
    if len(parts) == 1 or components not in (None, len(parts)):
        raise ValueError(
            "Give one family and a number, as in mixture(normal, 2), or a family for each "
            "component. With no family named, rank chooses the number."
        )
    return MixtureFamily(parts)


def defective(family: FamilyLike) -> Family:
    """Lifetimes of which only a `fraction` can fail."""
    return Defective(resolve(family))


def spike(family: FamilyLike, *, at: float | None = None, cap: float | None = None) -> Family:
    """A `share` of the values lie exactly `at` the least one (0 by default), or at a `cap`."""
    if at is not None and cap is not None:
        raise ValueError("A spike is at the least value or at a cap, not both.")
    return Spike(resolve(family), float(at or 0 if cap is None else cap), cap is not None)


def split_names(text: str) -> Iterator[str]:
    """Commas inside parentheses belong to one family, as in gev(location=0, scale=1)."""
    start = depth = 0
    for at, character in enumerate(text):
        depth += (character == "(") - (character == ")")
        if character == "," and depth == 0:
            yield text[start:at]
            start = at + 1
    yield text[start:]


def resolve_all(families: FamilyLike | Iterable[FamilyLike]) -> list[Family]:
    """One family, several, or a set's name, without repeats."""
    expanded = [one for each in _listed(families) for one in SETS.get(set_name(each), [each])]
    if not expanded:
        raise ValueError("No family was named. Leave the argument out to try the usual ones.")
    return list({family.name: family for family in map(resolve, expanded)}.values())


def set_name(families: Families) -> str:
    """`continuous` or `counts` if that is what was asked for, else nothing."""
    name = families.strip().lower() if isinstance(families, str) else ""
    return name if name in SETS else ""


@cache
def _by_name(name: str) -> Family:
    title, _, rest = name.strip().lower().partition("(")
    title = re.sub(r"[\s-]+", "_", title.strip())
    title = title.replace("log_normal", "lognormal").replace("loglogistic", "log_logistic")
    if title in _WRITTEN_AS:
        return _composite(title, rest.removesuffix(")"))
    if title not in exported():
        choices = {**{each: each for each in (*exported(), *SETS, *_WRITTEN_AS)}, **_OTHER_NAMES}
        close = difflib.get_close_matches(title, choices, n=1)
        hint = (
            f" Did you mean {choices[close[0]]!r}?"
            if close and close[0] not in SETS.keys() & {title}
            else ""
        )
        raise ValueError(
            f"Unknown family {name!r}.{hint} The families are {', '.join(exported())}. "
            f"Any can be a part of {listing(list(_WRITTEN_AS.values()))}."
        )
    try:
        pairs = (pair.split("=") for pair in rest.removesuffix(")").split(",") if pair.strip())
        known = {key.strip(): float(value) for key, value in pairs}
    except ValueError:
        raise ValueError(
            f"Cannot read {name!r}. Write a known value as in gamma(shape=2)."
        ) from None
    try:
        return exported()[title](**known)
    except TypeError as error:
        raise ValueError(f"Cannot build the family {name!r}: {error}.") from None


def _composite(title: str, arguments: str) -> Family:
    first, *others = (each.strip(" []") for each in split_names(arguments))
    named = [bool(re.match(r"[a-z][\w\s-]*(\(|$)", each)) for each in (first, *others)]
    if title == "mixture" and all(named):
        return mixture([first, *others])
    if title == "mixture" and named == [True, False] and others[0].isdecimal():
        return mixture(first, int(others[0]))
    if named == [True]:
        return defective(first) if title == "defective" else spike(first)
    place = re.fullmatch(
        r"(at|cap)\s*=\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)", ",".join(others)
    )
    if title == "spike" and place:
        return spike(first, **{place[1]: float(place[2])})
    one = ", or with one cap= in place of at=" * (title == "spike")
    raise ValueError(f"Cannot read {title}({arguments}). Write it as in {_WRITTEN_AS[title]}{one}.")

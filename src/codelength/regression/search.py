"""Choosing the family and the terms together.

One pass over the rows gives a parabola in all the coefficients at once. Sets of terms are scored on
that, and only the best are fitted.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from codelength.inference.linked.model import Linked
from codelength.numerics.arrays import Floats
from codelength.regression.blocks import Block
from codelength.regression.design import Chosen, Design
from codelength.regression.fits import Fitted, Fitter

# Sets of terms within so many nats of the best are looked beyond, and share in the probabilities.
_WINDOW, _MOST_SETS = 4.0, 600
_FAR_BEHIND, _HOPELESS = 8.0, 20.0
_MOST_FITS, _WORTH_A_FIT = 8, 3.0


class Standings(NamedTuple):
    """`fits` are the best models, shortest first. `lengths` also has the many that were scored."""

    fits: list[Fitted]
    lengths: dict[tuple[Linked, Chosen], float]

    def shares(self, keys: Iterable[tuple[Linked, Chosen]]) -> Floats:
        lengths = np.array([self.lengths[key] for key in keys])
        odds = np.exp(lengths.min() - lengths)
        shares: Floats = odds / odds.sum()
        return shares


class Choices:
    """Each covariate enters in at most one of its forms."""

    def __init__(self, design: Design) -> None:
        self._covariate = [term.covariate for term in design.terms]
        self.forms = {
            name: [at for at, each in enumerate(self._covariate) if each == name]
            for name in self._covariate
        }

    def cost(self, chosen: Chosen) -> float:
        """How many covariates, which ones, and the form of each."""
        size, forms = len(self.forms), (len(self.forms[self._covariate[at]]) for at in chosen)
        return math.log((size + 1) * math.comb(size, len(chosen)) * math.prod(forms))

    def neighbours(self, chosen: Chosen) -> Iterator[Chosen]:
        for forms in self.forms.values():
            others = tuple(at for at in chosen if at not in forms)
            yield others
            yield from (tuple(sorted((*others, at))) for at in forms)


class Parabola:
    """The lengths of other sets of terms, as seen from one fit. It is exact for the normal."""

    def __init__(self, fitter: Fitter, choices: Choices, fit: Fitted) -> None:
        self.fitter, self.choices, self.fit = fitter, choices, fit
        at, size = fit.best.point, len(fitter.design.owners)
        coefficients = np.zeros((1, size))
        coefficients[0, at.columns] = at.coefficients
        everything = at._replace(columns=np.arange(size), coefficients=coefficients)
        _, (slope,), (bend,) = fitter.blocks.total(
            partial(Block.derivatives, at=everything, with_spread=False)
        )
        # The intercept is in every set, so it is solved for once.
        bend = bend[1:, 1:] - np.outer(bend[0, 1:], bend[0, 1:]) / bend[0, 0]
        self._bend = bend + np.diag(1e-9 * np.abs(np.diag(bend)) + 1e-300)
        self._pull = slope[1:] + bend @ coefficients[0, 1:]
        self._base = float(self._gains([fit.chosen])[0][0])
        self.lengths: dict[Chosen, float] = {}

    def _gains(self, sets: list[Chosen]) -> tuple[Floats, Floats]:
        """With each set's number of columns."""
        member = np.zeros((len(sets), len(self.fitter.design.terms)))
        member[
            [row for row, each in enumerate(sets) for _ in each],
            [at for each in sets for at in each],
        ] = 1
        masks = member[:, self.fitter.design.owners[1:]]
        gains, block = np.empty(len(sets)), max((1 << 21) // (self._bend.size + 1), 1)
        for start in range(0, len(sets), block):
            some = masks[start : start + block]
            bends = self._bend * some[:, None] * some[..., None] + np.eye(len(self._bend)) * (
                1 - some[:, None]
            )
            pulls = self._pull * some
            gains[start : start + block] = (
                pulls * np.linalg.solve(bends, pulls[..., None])[..., 0]
            ).sum(1) / 2
        return gains, 1 + masks.sum(1)

    def score(self, sets: Iterable[Chosen]) -> None:
        if not (new := [each for each in dict.fromkeys(sets) if each not in self.lengths]):
            return
        (gains, columns), model, n = self._gains(new), self.fit.model, self.fitter.failures
        gains -= self._base
        if model.free_spread and not model.of_counts:
            gains = -n / 2 * np.log(np.maximum(1 - 2 * gains / n, 1e-3 / (1 + np.abs(gains))))
        lengths = self.fitter.complexity(model, columns) - self.fit.log_likelihood - gains
        for each, length in zip(new, np.fmin(lengths, np.inf).tolist(), strict=True):
            self.lengths[each] = length + self.choices.cost(each)

    def descend(self, chosen: Chosen) -> Chosen:
        while True:
            self.score(near := [chosen, *self.choices.neighbours(chosen)])
            if (best := min(near, key=self.lengths.__getitem__)) == chosen:
                return chosen
            chosen = best

    def window(self, shortest: float) -> dict[Chosen, float]:
        done: set[Chosen] = set()
        while len(done) < _MOST_SETS:
            shortest = min(shortest, *self.lengths.values())
            near = sorted(
                (v, k) for k, v in self.lengths.items() if v < shortest + _WINDOW and k not in done
            )
            if not (fresh := [each for _, each in near[: _MOST_SETS - len(done)]]):
                break
            done.update(fresh)
            self.score(other for each in fresh for other in self.choices.neighbours(each))
        return {each: v for each, v in self.lengths.items() if v < shortest + 2 * _FAR_BEHIND}


def _best_for(fitter: Fitter, choices: Choices, model: Linked, start: Chosen) -> Parabola | None:
    fit = fitter.fit(model, start) or fitter.fit(model, ())
    everything = tuple(forms[0] for forms in choices.forms.values())
    while fit:
        parabola = Parabola(fitter, choices, fit)
        parabola.descend(fit.chosen)
        if not (start or fit.chosen):
            # Two terms may show nothing until both are in.
            parabola.descend(everything)
        length = fit.length + choices.cost(fit.chosen)
        hopeful = sorted(
            (v, k) for k, v in parabola.lengths.items() if v < length and k != fit.chosen
        )
        # A parabola can mislead far from its fit, so the best single steps are tried as well.
        steps = set(choices.neighbours(fit.chosen))
        tried = [k for _, k in hopeful[:2]] + [k for _, k in hopeful if k in steps][:3]
        fits = (fitter.fit(model, each) for each in tried)
        if not (
            fit := next((f for f in fits if f and f.length + choices.cost(f.chosen) < length), None)
        ):
            return parabola
    return None


def _hopeful(
    fitter: Fitter, models: list[Linked], rank: Callable[[Fitter, list[Linked]], Standings]
) -> list[Linked]:
    """Of very many rows, a few thousand are enough to rule most families out."""
    if not fitter.quick or len(models) < 2 or not (lengths := rank(fitter.quick, models).lengths):
        return models
    near = min(lengths.values()) + _HOPELESS
    behind = {model for model, _ in lengths} - {
        model for (model, _), each in lengths.items() if each < near
    }
    return [model for model in models if model not in behind]


def search(fitter: Fitter, models: list[Linked]) -> Standings:
    models = _hopeful(fitter, models, search)
    choices, parabolas = Choices(fitter.design), list[Parabola]()

    def length_of(fit: Fitted) -> float:
        return fit.length + choices.cost(fit.chosen)

    # Those with a free spread go first, since the others take any extra spread for an effect.
    for model in sorted(models, key=lambda model: not model.free_spread):
        leader = min((each.fit for each in parabolas), key=length_of, default=None)
        if found := _best_for(fitter, choices, model, leader.chosen if leader else ()):
            parabolas.append(found)
    if not parabolas:
        return Standings([], {})
    lengths = {(each.fit.model, each.fit.chosen): length_of(each.fit) for each in parabolas}
    shortest = min(lengths.values())
    for each in parabolas:
        if length_of(each.fit) < shortest + _FAR_BEHIND:
            lengths |= {(each.fit.model, k): v for k, v in each.window(shortest).items()}
    fits: list[Fitted] = []
    for key in sorted(lengths, key=lengths.__getitem__):
        if fits and (
            len(fits) == _MOST_FITS
            or lengths[key] > max(shortest, min(map(length_of, fits))) + _WORTH_A_FIT
        ):
            break
        if fit := fitter.fit(*key):
            fits.append(fit)
        lengths[key] = length_of(fit) if fit else np.inf
    return Standings(sorted(fits, key=length_of), lengths)


def with_all_terms(fitter: Fitter, models: list[Linked]) -> Standings:
    chosen, models = (
        tuple(range(len(fitter.design.terms))),
        _hopeful(fitter, models, with_all_terms),
    )
    fits = sorted(
        filter(None, (fitter.fit(model, chosen) for model in models)), key=lambda f: f.length
    )
    near = [fit for fit in fits if fit.length < fits[0].length + _FAR_BEHIND]
    return Standings(near, {(fit.model, chosen): fit.length for fit in fits})

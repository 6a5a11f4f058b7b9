"""What does it depend on?"""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from codelength.data.columns import Measured, UserColumn
from codelength.errors import DataError
from codelength.families.base.catalogue import Families
from codelength.formatting import counted, listing
from codelength.intake.partitioned import is_partitioned, reduced
from codelength.numerics.parallel import quiet
from codelength.regression import partitioned
from codelength.regression.blocks import Block, Blocks, InMemory, blocks_of
from codelength.regression.covariates import MOST_COVARIATES, named_columns
from codelength.regression.design import Design, given_terms, possible_terms
from codelength.regression.fits import Fitter
from codelength.regression.piece import Given, Outline, Piece
from codelength.regression.result import Regression
from codelength.regression.search import search, with_all_terms
from codelength.regression.study import Study
from codelength.regression.terms import Term
from codelength.selection.candidates import Candidates
from codelength.selection.linked import LinkedField, refuse_if_none

# Rows times coefficients. They are held as floats, so this is 2 GB.
MOST_CELLS = 250_000_000


def regress(
    x: UserColumn,
    covariates: Any,
    families: Families = None,
    *,
    terms: Iterable[str] | None = None,
    censored: UserColumn = None,
    upper: UserColumn = None,
    below: UserColumn = None,
    entry: UserColumn = None,
    weights: UserColumn = None,
    exposure: UserColumn = None,
    trials: UserColumn = None,
    nan_policy: str = "raise",
    step: float | None = None,
    unit: str | None = None,
) -> Regression:
    """Fit a family whose level depends on covariates.

    Args:
        x: Lifetimes, counts or measurements, or a column of a Dask frame.
        covariates: A frame, or a mapping from names to columns, of numbers or of labels.
        families: One or a list. By default, those that suit the data.
        terms: Such as `["arrhenius(celsius)", "log(volts)", "supplier"]`. By default they are
            chosen with the family, from the covariates and their logs.

    The other arguments are as for `rank`.
    """
    columns = named_columns(covariates)
    asked = None
    if terms is not None:
        texts = [terms] if isinstance(terms, str) else terms
        asked = list(dict.fromkeys(Term.parse(text, columns) for text in texts))
        columns = {term.covariate: columns[term.covariate] for term in asked}
    if len(columns) > MOST_COVARIATES:
        raise DataError(
            f"There are {len(columns):,} covariates, past the limit of {MOST_COVARIATES}."
        )
    described = {"x": x, "censored": censored, "upper": upper, "below": below, "entry": entry}
    described |= {"weights": weights, "exposure": exposure, "trials": trials}
    given = Given({name: each for name, each in described.items() if each is not None}, columns)
    options = {"nan_policy": nan_policy, "step": step, "unit": unit}
    with quiet():
        return _regression(given, asked, Candidates.of(families), options)


def _regression(
    given: Given, asked: list[Term] | None, candidates: Candidates, options: dict[str, UserColumn]
) -> Regression:
    x, name, unit, _ = Measured.of(given.columns["x"])
    checked = [Term(each) for each in given.covariates] if asked is None else asked
    if on_workers := is_partitioned(x):
        pieces = partitioned.pieces_of(given, checked, options)
        outline = reduced(partitioned.each(Piece.outline, pieces), Outline.merged)
    else:
        whole = Piece(given, checked, options)
        outline = whole.outline()
    if not outline.counts[0]:
        raise DataError("There is no data: every row is missing a value, or there are none.")
    if on_workers or not (whole.used.all() and whole.rows.size == len(outline.some.columns["x"])):
        columns = outline.some.columns | {"x": Measured(outline.some.columns["x"], name, unit)}
        some = Piece(outline.some._replace(columns=columns), checked, options)
    else:
        some = whole
    source = some if on_workers else whole
    field = LinkedField.of(
        some.sample, candidates.out_of(some.sample.out_of), source.sample, outliers=True
    )
    left_out: dict[str, str] = {}
    if asked is None:
        terms, left_out = possible_terms(outline.ranges, some.covariates)
    else:
        terms = given_terms(asked, outline.ranges)
    design = Design.of(terms, outline.ranges, some.covariates)
    blocks: Blocks
    if on_workers:
        build = partial(blocks_of, design=design, rounding=field.rounding)
        blocks = partitioned.OnWorkers(partitioned.each(build, pieces, keep=True))
    elif whole.rows.size * len(design.owners) > MOST_CELLS:
        raise DataError(
            f"Rows times coefficients are past the limit of {MOST_CELLS:,}. Pass a Dask frame."
        )
    else:
        blocks = InMemory(blocks_of(whole, design, field.rounding))
    matrix = design.matrix(some.covariates, some.rows.size)
    sample = Block(some.rows, some.rows.with_cells(field.rounding), matrix)
    fitter = Fitter(blocks, sample, design, outline.counts[2])
    if asked is not None:
        _refuse_dependent(fitter)
    standings = (search if asked is None else with_all_terms)(fitter, field.models)
    fitted = {model for model, _ in standings.lengths}
    skipped = field.skipped | {
        model.family.name: _why_unsettled(fitter, asked is None)
        for model in field.models
        if model not in fitted and not (fitted and fitter.quick)
    }
    refuse_if_none(list(fitted), skipped)
    return Regression(
        Study(fitter, some, outline, field.rounding), standings, asked is None, skipped, left_out
    )


def _refuse_dependent(fitter: Fitter) -> None:
    design = fitter.design
    if len(columns := fitter.dependent(np.arange(len(design.owners)))):
        names = dict.fromkeys(design.terms[at].name for at in design.owners[columns] if at >= 0)
        if len(design.owners) > fitter.products[0, 0]:
            raise DataError(f"There are more coefficients than rows, for {listing(list(names))}.")
        why = "follow from each other. Leave one out" if len(names) > 1 else "does not vary"
        raise DataError(f"{listing(list(names))} {why}.")


def _why_unsettled(fitter: Fitter, chosen: bool) -> str:
    size = 1 if chosen else len(fitter.design.owners)
    if fitter.failures <= size:
        return f"it needs more failures or values than its {counted(size, 'coefficient')}"
    names = listing([term.name for term in fitter.design.terms] or ["one level"])
    return f"no spread is left: {'the terms' if chosen else names} would fit every row"

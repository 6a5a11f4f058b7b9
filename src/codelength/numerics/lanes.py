"""A Numba type for several floats that are worked on at once. Importing this imports Numba.

Arithmetic, comparisons, `np.log` and `np.maximum` work on lanes, so a branch-free formula runs on
them as it stands. Numba's own loops do not vectorise a logarithm, or a row this short.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.datamodel.manager import DataModelManager
from numba.core.extending import _Intrinsic as Intrinsic
from numba.core.typing.templates import Signature
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WIDTH = 16
Lanes: TypeAlias = Any
"""WIDTH floats, which exist only in compiled code."""
_DOUBLE, _INT32, _INT64 = ir.DoubleType(), ir.IntType(32), ir.IntType(64)
_VECTOR, _WORDS = ir.VectorType(_DOUBLE, WIDTH), ir.VectorType(_INT64, WIDTH)
_FUSED = ("contract",)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, element: int) -> None:
        super().__init__(f"{name}x{WIDTH}")
        self.bits = element


LANES, FLAGS = _Lanes("float", 64), _Lanes("flag", 1)


@register_model(_Lanes)
class _LanesDataModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: DataModelManager, kind: _Lanes) -> None:
        element = _DOUBLE if kind.bits == 64 else ir.IntType(1)
        super().__init__(manager, kind, ir.VectorType(element, WIDTH))


def _shuffled(builder: ir.IRBuilder, vector: ir.Value, order: list[int]) -> ir.Value:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, WIDTH)(order))


def _spread(builder: ir.IRBuilder, scalar: ir.Value) -> ir.Value:
    return _shuffled(builder, builder.insert_element(_VECTOR(None), scalar, _INT32(0)), [0] * WIDTH)


def _widened(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Sequence[ir.Value]
) -> list[ir.Value]:
    return [
        value
        if isinstance(kind, _Lanes)
        else _spread(builder, context.cast(builder, value, kind, types.float64))
        for kind, value in zip(signature.args, values, strict=True)
    ]


def _binary(function: Callable[..., object], result: _Lanes, emit: Callable[..., ir.Value]) -> None:
    def typer(left: types.Type, right: types.Type) -> _Lanes | None:
        return result if LANES in (left, right) else None

    def lower(
        context: BaseContext,
        builder: ir.IRBuilder,
        signature: Signature,
        values: Sequence[ir.Value],
    ) -> ir.Value:
        return emit(builder, *_widened(context, builder, signature, values))

    type_callable(function)(lambda context: typer)
    for pair in ((_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)):
        lower_builtin(function, *pair)(lower)


def _greater(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


_binary(operator.add, LANES, lambda builder, a, b: builder.fadd(a, b, flags=_FUSED))
_binary(operator.sub, LANES, lambda builder, a, b: builder.fsub(a, b, flags=_FUSED))
_binary(operator.mul, LANES, lambda builder, a, b: builder.fmul(a, b, flags=_FUSED))
_binary(operator.truediv, LANES, lambda builder, a, b: builder.fdiv(a, b))
_binary(operator.lt, FLAGS, lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_binary(np.maximum, LANES, _greater)
type_callable(np.log)(lambda context: lambda x: LANES if x == LANES else None)


@lower_builtin(np.log, _Lanes)  # type: ignore[untyped-decorator]
def _log(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: Sequence[ir.Value]
) -> ir.Value:
    """For positive normal numbers: x = 2^k·f with f near 1, and log f = 2·atanh((f−1)/(f+1))."""

    def floats(value: float) -> ir.Value:
        return _VECTOR([value] * WIDTH)

    def words(value: float) -> ir.Value:
        return _WORDS([int(np.float64(value).view(np.int64))] * WIDTH)

    def times_plus(a: ir.Value, b: ir.Value, c: ir.Value) -> ir.Value:
        return builder.fadd(builder.fmul(a, b, flags=_FUSED), c, flags=_FUSED)

    bits, shift = builder.bitcast(values[0], _WORDS), _WORDS([52] * WIDTH)
    biased = builder.lshr(builder.add(bits, builder.sub(words(1), words(0.5**0.5))), shift)
    fraction = builder.add(builder.sub(bits, builder.shl(biased, shift)), words(1))
    fraction = builder.bitcast(fraction, _VECTOR)
    # Placed in the low bits of 2^52, an integer becomes a float with no conversion.
    power = builder.bitcast(builder.or_(biased, words(2.0**52)), _VECTOR)
    power = builder.fsub(power, floats(2.0**52 + 1023))
    ratio = builder.fdiv(builder.fsub(fraction, floats(1)), builder.fadd(fraction, floats(1)))
    terms, square = [floats(2 / (2 * k + 1)) for k in range(10)], builder.fmul(ratio, ratio)
    while len(terms) > 1:  # Estrin's scheme, whose steps do not wait for one another
        pairs = zip(terms[::2], terms[1::2], strict=False)
        terms = [times_plus(b, square, a) for a, b in pairs] + terms[len(terms) // 2 * 2 :]
        square = builder.fmul(square, square)
    return times_plus(power, floats(math.log(2)), builder.fmul(ratio, terms[0]))


def _operation(result: Callable[..., types.Type]) -> Callable[[Callable[..., ir.Value]], Intrinsic]:
    """An intrinsic, from its result's type and its code. Arrays reach the code as pointers."""

    def define(emit: Callable[..., ir.Value]) -> Intrinsic:
        def typed(*kinds: types.Type) -> tuple[Signature, Callable[..., ir.Value]]:
            def lower(
                context: BaseContext,
                builder: ir.IRBuilder,
                signature: Signature,
                values: Sequence[ir.Value],
            ) -> ir.Value:
                def plain(kind: types.Type, value: ir.Value) -> ir.Value:
                    if isinstance(kind, types.Array):
                        return context.make_array(kind)(context, builder, value).data
                    is_tuple = isinstance(kind, types.BaseTuple)
                    return cgutils.unpack_tuple(builder, value) if is_tuple else value

                made = emit(builder, *map(plain, kinds, values))
                if isinstance(made, list):
                    return context.make_tuple(builder, signature.return_type, made)
                return context.get_dummy_value() if made is None else made

            return result(*kinds)(*kinds), lower

        # Numba reads the number of arguments from the signature.
        by_count = (
            lambda typing, a: typed(a),
            lambda typing, a, b: typed(a, b),
            lambda typing, a, b, c: typed(a, b, c),
            lambda typing, a, b, c, d: typed(a, b, c, d),
        )
        return intrinsic(by_count[emit.__code__.co_argcount - 2])

    return define


def _cell(builder: ir.IRBuilder, data: ir.Value, at: ir.Value, row: int = 0) -> ir.Value:
    return builder.gep(data, [builder.add(at, _INT64(row * WIDTH))])


def _row(builder: ir.IRBuilder, data: ir.Value, at: ir.Value, row: int = 0) -> ir.Value:
    return builder.bitcast(_cell(builder, data, at, row), _VECTOR.as_pointer())


@_operation(lambda *_: LANES)
def spread(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    """A float in every lane."""
    return _spread(builder, value)


@_operation(lambda *_: LANES)
def load(builder: ir.IRBuilder, data: ir.Value, at: ir.Value) -> ir.Value:
    """The floats from `at` on. Like every access here, it is not checked against the bounds."""
    return builder.load(_row(builder, data, at), align=8)


@_operation(lambda *_: types.none)
def store(builder: ir.IRBuilder, data: ir.Value, at: ir.Value, lanes: ir.Value) -> None:
    builder.store(lanes, _row(builder, data, at), align=8)


@_operation(lambda *_: LANES)
def flipped(builder: ir.IRBuilder, lanes: ir.Value) -> ir.Value:
    return _shuffled(builder, lanes, list(reversed(range(WIDTH))))


@_operation(lambda flags, chosen, other: other)
def select(builder: ir.IRBuilder, flags: ir.Value, chosen: ir.Value, other: ir.Value) -> ir.Value:
    """`np.where`, for lanes or records of lanes."""
    if isinstance(other, list):
        return [builder.select(flags, a, b) for a, b in zip(chosen, other, strict=True)]
    return builder.select(flags, chosen, other)


@_operation(lambda *_: types.int64)
def bits(builder: ir.IRBuilder, flags: ir.Value) -> ir.Value:
    """The flags as an integer, with the first lane's as its lowest bit."""
    return builder.zext(builder.bitcast(flags, ir.IntType(WIDTH)), _INT64)


@_operation(lambda *_: types.int64)
def highest_bit(builder: ir.IRBuilder, word: ir.Value) -> ir.Value:
    return builder.sub(_INT64(63), builder.ctlz(word, ir.IntType(1)(0)))


@_operation(lambda *_: types.float64)
def least(builder: ir.IRBuilder, lanes: ir.Value) -> ir.Value:
    for level in reversed(range(WIDTH.bit_length() - 1)):
        other = _shuffled(builder, lanes, [lane ^ (1 << level) for lane in range(WIDTH)])
        lanes = builder.select(builder.fcmp_ordered("<", lanes, other), lanes, other)
    return builder.extract_element(lanes, _INT32(0))


# A record is a NamedTuple of lanes. In memory its fields follow one another, each WIDTH long.


@_operation(lambda data, at, like: like)
def load_record(
    builder: ir.IRBuilder, data: ir.Value, at: ir.Value, like: Sequence[ir.Value]
) -> list[ir.Value]:
    return [builder.load(_row(builder, data, at, row), align=8) for row in range(len(like))]


@_operation(lambda *_: types.none)
def store_record(
    builder: ir.IRBuilder, data: ir.Value, at: ir.Value, record: Sequence[ir.Value]
) -> None:
    for row, field in enumerate(record):
        builder.store(field, _row(builder, data, at, row), align=8)


@_operation(lambda data, at, like: like)
def spread_record(
    builder: ir.IRBuilder, data: ir.Value, at: ir.Value, like: Sequence[ir.Value]
) -> list[ir.Value]:
    """One lane of a stored record, in every lane."""
    cells = (_cell(builder, data, at, row) for row in range(len(like)))
    return [_spread(builder, builder.load(cell)) for cell in cells]


@_operation(lambda *_: types.none)
def store_lane(
    builder: ir.IRBuilder, data: ir.Value, at: ir.Value, record: Sequence[ir.Value]
) -> None:
    """A record's first lane into one lane of a stored record."""
    for row, field in enumerate(record):
        builder.store(builder.extract_element(field, _INT32(0)), _cell(builder, data, at, row))


@_operation(lambda like: like)
def zeroed(builder: ir.IRBuilder, like: Sequence[ir.Value]) -> list[ir.Value]:
    return [_VECTOR(None)] * len(like)


@_operation(lambda record: record)
def counted_once(builder: ir.IRBuilder, record: Sequence[ir.Value]) -> list[ir.Value]:
    """The record with 1 as its first field, where the compiler can see it."""
    return [_VECTOR([1.0] * WIDTH), *record[1:]]


@_operation(lambda *_: FLAGS)
def from_lane(builder: ir.IRBuilder, first: ir.Value) -> ir.Value:
    """True in this lane and the later ones."""
    spread = _shuffled(builder, builder.insert_element(_WORDS(None), first, _INT32(0)), [0] * WIDTH)
    return builder.icmp_signed(">=", _WORDS(list(range(WIDTH))), spread)

"""Compile loops with Numba on first use, and keep them between runs.

Importing this does not import Numba. `inlined` marks what a compiled loop may call: a function,
or a NamedTuple whose methods then work both in Python (on floats or arrays) and in the loop.
Methods that share a name, in whatever class, must take the same number of arguments.
"""

import functools
import hashlib
import inspect
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING, TypeAlias, TypeVar, TypeVarTuple

# A function or a NamedTuple.
if TYPE_CHECKING:
    from numba import types
    from numba.core.dispatcher import Dispatcher

_Code: TypeAlias = Callable[..., object]
Marked = TypeVar("Marked", bound=_Code)
Returned = TypeVar("Returned")
First = TypeVar("First")
Rest = TypeVarTuple("Rest")

# Division by zero gives infinity, as in NumPy, which also spares a branch.
# Compiled code makes no arrays, so it need not count references, which took a quarter of a search.
_OPTIONS = {"error_model": "numpy", "_nrt": False}
_unregistered: list[_Code] = []
_methods: dict[str, dict[type, FunctionType]] = {}
_marked: set[_Code] = set()
_lock = threading.RLock()


def inlined(marked: Marked) -> Marked:
    """Let compiled loops call this function, or the methods of this NamedTuple."""
    _unregistered.append(marked)
    _marked.add(marked)
    return marked


def _register(marked: _Code) -> None:
    from numba import extending, types

    options = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
    if not isinstance(marked, type):
        extending.register_jitable(**options)(marked)
        return
    for name, method in vars(marked).items():
        if isinstance(method, FunctionType) and not name.startswith("_"):
            # Numba keeps one overload for a name, so that one has to serve every class.
            if name not in _methods:
                overload = extending.overload_method(
                    types.BaseNamedTuple, name, jit_options=options, strict=False
                )
                overload(_chooser(_methods.setdefault(name, {}), method))
            _methods[name][marked] = method


def _chooser(by_class: dict[type, FunctionType], like: FunctionType) -> Callable[..., object]:
    def choose(self: "types.NamedTuple", *arguments: "types.Type") -> FunctionType | None:
        return by_class.get(self.instance_class)

    choose.__signature__ = inspect.signature(like)  # type: ignore[attr-defined]
    return choose


@functools.cache
def _announce(kept: bool) -> None:
    later = "Later runs reuse the result." if kept else "Set NUMBA_CACHE_DIR to keep the result."
    if sys.stderr:
        with suppress(OSError, ValueError):
            print(f"Compiling. {later}", file=sys.stderr, flush=True)


def _namespace(user: _Code) -> dict[str, object]:
    return vars(sys.modules[user.__module__]) if isinstance(user, type) else user.__globals__


def _files_behind(user: _Code, seen: set[_Code]) -> set[Path]:
    """The file of this function or class, and those of the inlined things that it can reach."""
    seen.add(user)
    files = {Path(inspect.getfile(user))}
    for used in list(_namespace(user).values()):
        if isinstance(used, type | FunctionType) and used in _marked and used not in seen:
            files |= _files_behind(used, seen)
    return files


def _fingerprint(function: _Code, kind: type) -> str:
    """Numba's own cache misses edits to inlined code, and confuses classes of one name."""
    here = Path(__file__)
    files = {here, here.with_name("lanes.py")} | _files_behind(function, set())
    if kind in _marked:
        files |= _files_behind(kind, set())
    digest = hashlib.sha256(f"{kind.__module__}.{kind.__qualname__}".encode())
    for file in sorted(files):
        digest.update(file.read_bytes() if file.is_file() else b"")
    return digest.hexdigest()[:16]


def _dispatcher(function: _Code, kind: type, cache: bool) -> "Dispatcher":
    import numba

    if numba.config.DISABLE_JIT:
        raise ValueError("segment and monitor need Numba's compiler. Unset NUMBA_DISABLE_JIT.")
    while _unregistered:
        _register(_unregistered.pop())
    copy = FunctionType(function.__code__, function.__globals__, argdefs=function.__defaults__)
    copy.__qualname__ = f"{function.__name__}_{kind.__name__}_{_fingerprint(function, kind)}"
    return numba.njit(copy, cache=cache, nogil=True, **_OPTIONS)


def _compiled_for(function: _Code, arguments: tuple[object, ...]) -> "Dispatcher":
    """A cache that is damaged or cannot be written costs only time."""
    kind, cached = type(arguments[0]), None
    with suppress(Exception):
        return _compile(cached := _dispatcher(function, kind, True), arguments)
    with suppress(Exception):
        if cached:
            # This empties the cache.
            cached.recompile()
            return _compile(cached, arguments)
    return _compile(_dispatcher(function, kind, False), arguments)


def _compile(dispatcher: "Dispatcher", arguments: tuple[object, ...]) -> "Dispatcher":
    from numba.core import event

    class Announcer(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            _announce(dispatcher.stats.cache_path is not None)

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        dispatcher.compile(tuple(map(dispatcher.typeof_pyval, arguments)))
    return dispatcher


def compiled(function: Callable[[First, *Rest], Returned]) -> Callable[[First, *Rest], Returned]:
    """Compile on first use, once for each class of first argument. Arguments go by position.

    The cache follows edits to the files of the function and of the first argument's class, and to
    those of the inlined things that they import by name, however indirectly.
    """
    dispatchers: dict[type, Callable[[First, *Rest], Returned]] = {}

    @functools.wraps(function)
    def call(*arguments: *tuple[First, *Rest]) -> Returned:
        kind = type(arguments[0])
        if kind not in dispatchers:
            with _lock:
                dispatchers[kind] = _compiled_for(function, arguments)
        return dispatchers[kind](*arguments)

    return call

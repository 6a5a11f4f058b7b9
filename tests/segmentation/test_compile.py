"""Compiled code is reused, but never when it is stale."""

import os
import subprocess
import sys

import numpy as np

from codelength.numerics import lanes
from codelength.numerics.compile import compiled

KIND = """
from typing import NamedTuple
from codelength.numerics.compile import inlined

@inlined
class Kind(NamedTuple):
    size: float
    def grown(self, by):
        return self.size {} by
"""
PROGRAM = """
from codelength.numerics.compile import compiled
from parts.kind import Kind

def grow(kind):
    return kind.grown(3.0)

print(compiled(grow)(Kind(2.0)))
"""


def test_the_cache_follows_the_sources_and_may_be_damaged_or_unwritable(tmp_path):
    def run(sign):
        (tmp_path / "parts" / "kind.py").write_text(KIND.format(sign))
        # A folder cannot be made inside a file, even by the superuser.
        nowhere = str(tmp_path / "program.py" / "cache")
        environment = os.environ | {"HOME": nowhere, "XDG_CACHE_HOME": nowhere}
        environment.pop("NUMBA_CACHE_DIR", None)
        words = [sys.executable, "-B", "program.py"]
        done = subprocess.run(words, cwd=tmp_path, env=environment, capture_output=True, text=True)
        return done.stdout.strip(), "Compiling" in done.stderr

    (tmp_path / "parts").mkdir()
    (tmp_path / "program.py").write_text(PROGRAM)
    assert [run("+"), run("+"), run("*")] == [("5.0", True), ("5.0", False), ("6.0", True)]
    for suffix in ("nbi", "nbc"):
        for path in (tmp_path / "__pycache__").glob(f"*.{suffix}"):
            path.write_bytes(path.read_bytes()[:40])
        assert [run("*"), run("*")] == [("6.0", True), ("6.0", False)]
    (tmp_path / "__pycache__").rename(tmp_path / "old")
    (tmp_path / "__pycache__").touch()
    assert run("+") == ("5.0", True)


def logarithms(values):
    for at in range(0, len(values), lanes.WIDTH):
        lanes.store(values, at, np.log(lanes.load(values, at)))


def test_the_logarithm_of_lanes_is_accurate():
    rng = np.random.default_rng(0)
    values = np.exp(rng.normal(size=4096) * 10.0 ** rng.uniform(-12, 2, 4096))
    expected = np.log(values)
    compiled(logarithms)(values)
    np.testing.assert_allclose(values, expected, rtol=1e-15)

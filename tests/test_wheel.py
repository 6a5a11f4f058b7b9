import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_a_wheel_runs_every_command_from_another_folder(tmp_path):
    def python(*arguments, cwd=tmp_path):
        settings = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        words = [sys.executable, *map(str, arguments)]
        done = subprocess.run(words, cwd=cwd, env=settings, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.decode()

    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert "codelength/py.typed" in wheel.namelist()
        wheel.extractall(tmp_path / "site")
    assert str(tmp_path) in python("-c", "import codelength; print(codelength.__file__)")
    (tmp_path / "x.csv").write_text("x\n3\n5\n7\n18\n43\n")
    for command, said in {
        "rank": "exponential",
        "predict": "99%",
        "codes": "cnml",
        "summarize": "codelength-summary",
        "segment": "No change",
        "monitor --all": "tail",
    }.items():
        assert said in python("-m", "codelength", *command.split(), "x.csv", "-f", "exponential")
    (tmp_path / "ends.csv").write_text("after,by\n,3\n2,6\n5,9\n8,20\n15,\n")
    ranked = python("-m", "codelength", "rank", "ends.csv", "-c", "after", "--upper", "by")
    assert "5 units (1 still running, 1 below a limit, 3 in an interval)" in ranked
    (tmp_path / "marked.csv").write_text("ppb\n<5\n7.1\n12.4\n<2\n31.9\n>100\n100+\n")
    predicted = python("-m", "codelength", "predict", "marked.csv")
    assert "7 units (2 still running, 2 below a limit)" in predicted

    (tmp_path / "two.csv").write_text("x,part\n3,a\n5,a\n7,a\n180,b\n430,b\n270,b\n")
    for command, option in (("compare", "--by"), ("regress", "--on")):
        words = command, "two.csv", option, "part", "-f", "exponential", "--json"
        assert '"family": "exponential"' in python("-m", "codelength", *words)

"""Does the state stay small, restore exactly and survive `kill -9`?"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import codelength as cl
from benchmarks.accuracy.monitor_streams import STREAMS, print_header, print_row

KILLS = 40


def growth(rng):
    """With alarms out of reach, as each would clear the state."""
    monitor = cl.Monitor("normal", false_alarm_every=1e15)
    print_header("Values", "Possible starts", "Bytes of JSON", "µs a value")
    for n in (10**3, 10**4, 10**5, 10**6, 10**7):
        monitor.update_many(rng.normal(size=n - monitor.n))
        more, seconds = rng.normal(size=1000), []
        for _ in range(50):
            twin, start = cl.Monitor.from_json(monitor.to_json()), time.process_time()
            twin.update_many(more)
            seconds.append(time.process_time() - start)
        size = len(monitor.to_json())
        print_row(f"{n:,}", len(monitor.possible_starts), f"{size:,}", f"{min(seconds) * 1e3:.2f}")


def restores(rng):
    same = total = 0
    for stream in STREAMS:
        values = stream.sample(rng, 1000)
        expected = cl.Monitor(stream.family, false_alarm_every=50)
        monitor = cl.Monitor(stream.family, false_alarm_every=50)
        for value in values:
            monitor = cl.Monitor.from_json(monitor.to_json())
            same += repr(monitor.update(value)) == repr(expected.update(value))
            total += 1
    print(f"Identical readings after a restore: {same:,} of {total:,}.")


def kills(rng):
    """The command saves after every batch of a pipe that never ends."""
    flood = "import random\nwhile True: print(random.expovariate(1), flush=True)"
    opened = 0
    with tempfile.TemporaryDirectory() as folder:
        state = Path(folder, "state.json")
        words = ["-m", "codelength", "monitor", "-", "-f", "exponential", "--save-every", "0"]
        for _ in range(KILLS):
            earlier = state.read_bytes() if state.exists() else b""
            with (
                subprocess.Popen([sys.executable, "-c", flood], stdout=subprocess.PIPE) as feed,
                subprocess.Popen(
                    [sys.executable, *words, "--state", state],
                    stdin=feed.stdout,
                    stdout=subprocess.DEVNULL,
                ) as process,
            ):
                while process.poll() is None and not (
                    state.exists() and state.read_bytes() != earlier
                ):
                    time.sleep(0.01)
                time.sleep(rng.uniform(0, 0.3))
                process.kill()
                feed.kill()
            opened += isinstance(cl.Monitor.from_json(state.read_bytes()), cl.Monitor)
    print(f"State files that opened after kill -9: {opened} of {KILLS}.")


if __name__ == "__main__":
    for study in (growth, restores, kills):
        study(np.random.default_rng(0))
        print()

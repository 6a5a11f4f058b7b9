"""The user's settings, as the compiled code takes them."""

from codelength.monitor.free.layout import PHASES, new_state
from codelength.monitor.layout import Memory
from codelength.monitor.settings import DIRECTIONS, Settings
from codelength.series.clock import CALENDAR


def free_memory(settings: Settings) -> Memory:
    memory, period = new_state(), settings.period
    state = memory[0]
    state["false_alarm_every"], state["direction"] = (
        settings.false_alarm_every,
        DIRECTIONS[settings.direction],
    )
    state["least_change"], state["relative"] = settings.min_change or (0, 0)
    state["named"], state["timed"] = period is not None, period is None or period.timed
    if period is None:
        # Five minutes of a day, and half an hour of a week.
        state["cycles"]["period"], state["cycles"]["phases"] = (
            (CALENDAR["day"], CALENDAR["week"]),
            (288, PHASES),
        )
    else:
        phases = PHASES if period.timed else min(round(period.size), PHASES)
        state["cycles"]["period"][0], state["cycles"]["phases"][0] = period.size, phases
    return memory

"""Its memory, which the compiled code changes in place, and its constants."""

import numpy as np

from codelength.monitor.layout import Memory

# A value is ranked among so many before it: enough for a tail of 0.1%.
WINDOW = 1024
# Running means, each three times as long as the last, show changes from brief to faint.
FIRST_SPAN, TRACKS = 3, 5
# They are kept of the values; of what the cycles leave of them; of that less its level of late;
# of the steps between values; and of the ranks' normal scores.
LEVEL, ERROR, JUMP, SIZE, SCORE = CHANNELS = range(5)
# The level of late is that of about so many values.
LATELY = 64
# What a mean has done is remembered in so many eras of `WINDOW` values, so for over 4,000.
ERAS = 5
# A mean must leave its remembered range by this share of it. Steps are noisier, and need more.
MARGIN, SIZE_MARGIN = 0.1, 0.5
# A mean so many of its ranges beyond that is gross. It takes some `LEARNING` values to double it.
GROSS, LEARNING = 1.0, 32.0
# A lone value must leave the range of the values by this share.
WILD_MARGIN = 0.03
# It must also be so rare as to come this many times in the run to a false alarm. Where values
# depend on each other, records come in clusters that are flagged once, so they may be commoner.
WILD, WILD_IF_DEPENDENT = 2.0, 8.0
# A variance from this many stretches of a stream is taken as twice as large.
FEW_STRETCHES = 7.0
# Neighbouring ranks that correlate more than this, past chance, are not taken as independent.
DEPENDENT = 0.05
# The first so many means show what is sudden. It is an incident of its own, even within a slow one.
BRIEF = 2
# An incident is over after so many values with nothing new.
QUIET = 64
# The mean of the normal scores of the ranks may have moved either way by 0.25, 0.5, 1 or 2.
SHIFTS = 4
# The other rivals to "no change": a wider or narrower spread, and runs of records either way.
RIVALS = 2 * SHIFTS + 4
# Below this expected count, its steps and its skew show in its ranks.
FEW_COUNTS = 100.0
# A cycle has a level for each of at most so many phases.
PHASES = 336

# The low end of an empty range.
NOTHING = 1e300

RANGE = np.dtype([("low", "f8"), ("high", "f8")], align=True)
TRACK = np.dtype(
    [
        ("mean", "f8"),
        ("ordinary", RANGE),  # over the eras
        ("eras", RANGE, (ERAS,)),
        ("variance", "f8"),  # of the mean about the channel's centre
        ("samples", "f8"),
        # The last two stretches are not yet ordinary, or a slow rise would set its own limit.
        ("recent", RANGE, (2,)),
        ("squares", "f8", (2,)),
        ("age", "f8"),
        ("calm", "f8"),  # the index after the last at which it was near the centre
        ("base", "f8"),  # the level then
        ("total", "f8"),  # of the values since, and of their expected swings
        ("swings", "f8"),
    ],
    align=True,
)
CHANNEL = np.dtype([("n", "f8"), ("centre", "f8"), ("tracks", TRACK, (TRACKS,))], align=True)
CYCLE = np.dtype(
    [
        ("period", "f8"),  # in seconds or in values; 0 for none
        ("phases", "f8"),
        ("turn", "f8"),  # the count of whole turns when the swings were last centred
        ("base", "f8"),  # what they are swings about
        ("swing", "f8", (PHASES,)),
        ("visits", "f8", (PHASES,)),
    ],
    align=True,
)
STATE = np.dtype(
    [
        ("false_alarm_every", "f8"),
        ("direction", "f8"),
        ("least_change", "f8"),
        ("relative", "f8"),
        ("timed", "f8"),  # whether the cycles go by the clock
        ("named", "f8"),  # whether the cycle was given
        ("seen", "i8"),
        ("began", "f8"),
        ("before", "f8"),  # the levels at the last alarm
        ("after", "f8"),
        ("of_spread", "f8"),
        ("candidate", "f8", (4,)),  # the same four, for the latest departure
        ("level", "f8"),  # the mean since `began` and `sudden`
        ("lately", "f8"),
        ("previous", "f8"),
        ("previous_score", "f8"),
        ("correlation", "f8"),  # of neighbouring scores
        ("correlations", "f8", (2,)),  # the same, one and two spells of `QUIET` values ago
        ("alarmed", "f8"),  # the last index with a departure; a sudden one; any flag; a wild value
        ("sudden", "f8"),
        ("flagged", "f8"),
        ("wild", "f8"),
        ("first_time", "f8"),
        ("last_time", "f8"),
        ("plain_loss", "f8"),  # without the cycles, and with them
        ("cycle_loss", "f8"),
        ("forecasts", "f8"),
        ("counted", "f8"),  # running means of counts, and of what they were out of
        ("out_of", "f8"),
        ("first_out_of", "f8"),
        ("extremes", RANGE, (2, ERAS)),  # of the values, and of what the cycles leave
        ("evidence", "f8", (RIVALS,)),
        ("channels", CHANNEL, (len(CHANNELS),)),
        ("cycles", CYCLE, (2,)),
        ("ring", "f8", (WINDOW,)),
        ("ordered", "f8", (WINDOW,)),
    ],
    align=True,
)


def new_state() -> Memory:
    memory = np.zeros(1, STATE)
    tracks = memory["channels"]["tracks"]
    for ranges in (memory["extremes"], tracks["ordinary"], tracks["eras"], tracks["recent"]):
        ranges["low"], ranges["high"] = NOTHING, -NOTHING
    memory["alarmed"] = memory["sudden"] = memory["flagged"] = memory["wild"] = -1e9
    memory["first_time"] = NOTHING
    return memory

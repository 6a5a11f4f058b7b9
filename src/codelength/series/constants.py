"""Every constant that bears on what is found in a series, with its reason.

`python -m benchmarks.accuracy.segment_constants` halves and doubles each.
"""

# ---- The code that names a model, in nats

# Most series are steady, and every model has its own chance of a false change.
MOVES = 1.5
# A level wanders, and so moves, if neighbours correlate more than this.
WANDERING = 0.8
# A trend is a change of slope at the start, and pays this times log n, as for a place.
TREND = 1.0
# A rate of events that rises or falls steadily is about a third as usual as one that is constant.
POWER_LAW = 1.0

# ---- Priors

# The sd of a lone shift in normal scores. Much smaller is invisible, and larger is found anyway.
SHIFT_SD = 1.0
# The sd of the log of a power law's exponent. Published growth curves lie between 0.3 and 3.
POWER_SD = 1.0

# ---- Resolution

# Detail finer than this share of the sd of a series that moves is hardly seen in a plot.
RESOLUTION = 0.1
# A series moves if values this share of its length apart differ...
FAR_APART = 0.05
# ...by more than this many times as much as neighbours. Noise with a few steps stays well below.
MOVEMENT = 2.0
# ...and by so many standard errors more often than not.
SURE = 3.0
# An AR(1) term sees the value before only to the resolution, which lets a clear bend be a change.
# That cost stops growing at so many values, or every long random walk would be cut into lines.
BLURRED = 300

# ---- Spikes and cycles

# With fewer, a median by phase cannot tell a cycle from one odd stretch.
FEWEST_CYCLES = 3
# A longer run of odd values is a segment.
LONGEST_SPIKE = 2
# A value this many typical deviations out is a spike, and counts only as one at that distance.
SPIKE = 4.0
# A pattern that holds each level for this many values is read as changes, however regular.
PLATEAU = 10


# ---- Forecasts

# A shorter segment borrows errors from those before, as a few values show little of a tail.
FEWEST_ERRORS = 30
# Up to this many changes are one-off events. More are a habit, which a forecast allows for.
ONE_OFFS = 3

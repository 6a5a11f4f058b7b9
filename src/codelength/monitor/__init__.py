"""Watch a stream for unusual values and lasting changes."""

from codelength.monitor.monitor import Monitor
from codelength.monitor.monitors import Monitors
from codelength.monitor.readings import Change, Reading, Readings

__all__ = ["Change", "Monitor", "Monitors", "Reading", "Readings"]

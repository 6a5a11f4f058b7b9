"""Is the fit any good?"""

from codelength.checking.verdict import Check, check_family, check_leaders

__all__ = ["Check", "check_family", "check_leaders"]

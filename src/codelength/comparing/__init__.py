"""Do the groups differ, and which can be treated alike?"""

from codelength.comparing.result import Comparison, compare

__all__ = ["Comparison", "compare"]

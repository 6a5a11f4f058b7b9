"""Checked input, cut into batches for the families."""

from codelength.sample.checked import Data, Sample

__all__ = ["Data", "Sample"]

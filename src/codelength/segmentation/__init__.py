"""Where a series changed: the segmentation with the shortest code."""

from codelength.segmentation.groups import Segmentations
from codelength.segmentation.result import Segment, Segmentation
from codelength.segmentation.segmenting import segment

__all__ = ["Segment", "Segmentation", "Segmentations", "segment"]

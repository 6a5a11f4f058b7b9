"""Pictures of fits and predictions. Importing this imports Matplotlib."""

from codelength.pictures.groups import plot_groups
from codelength.pictures.single import Subject, plot_fits, plot_prediction

__all__ = ["Subject", "plot_fits", "plot_groups", "plot_prediction"]

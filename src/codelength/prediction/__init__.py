"""What comes next?"""

from codelength.prediction.predictive import Predictive, Predictives, predict

__all__ = ["Predictive", "Predictives", "predict"]

"""What comes next?"""

from codelength.prediction.predicting import predict
from codelength.prediction.predictive import Predictive, Predictives

__all__ = ["Predictive", "Predictives", "predict"]

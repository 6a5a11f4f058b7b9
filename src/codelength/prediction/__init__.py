"""What comes next?"""

from codelength.prediction.by_group import Predictives
from codelength.prediction.predicting import predict
from codelength.prediction.predictive import Predictive

__all__ = ["Predictive", "Predictives", "predict"]

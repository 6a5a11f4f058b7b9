"""What comes next?"""

from codelength.prediction.predict import predict
from codelength.prediction.predictive import Predictive, Predictives

__all__ = ["Predictive", "Predictives", "predict"]

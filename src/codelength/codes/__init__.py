"""The universal codes. Each can be given by name, or as an object with its options."""

from codelength.codes.bayes import Bayes
from codelength.codes.cnml import CNML
from codelength.codes.code import CODES, Code, resolve
from codelength.codes.criteria import AIC, BIC
from codelength.codes.mml87 import MML87, Message
from codelength.codes.nml import NML
from codelength.codes.sequential import SNML, Plugin

CODES.update(
    (code.name, code) for code in (Bayes(), CNML(), SNML(), MML87(), NML(), Plugin(), AIC(), BIC())
)

__all__ = [
    "AIC",
    "BIC",
    "CNML",
    "CODES",
    "MML87",
    "NML",
    "SNML",
    "Bayes",
    "Code",
    "Message",
    "Plugin",
    "resolve",
]

"""The universal codes. Each can be given by object or by name."""

from codelength.codes.bayes import Bayes
from codelength.codes.code import Code
from codelength.codes.criteria import AIC, BIC

CODES: dict[str, Code] = {code.name: code for code in (Bayes(), AIC(), BIC())}


def resolve(code: str | Code) -> Code:
    if isinstance(code, Code):
        return code
    if code not in CODES:
        raise ValueError(f"Unknown code {code!r}. The codes are {', '.join(CODES)}.")
    return CODES[code]


__all__ = ["AIC", "BIC", "CODES", "Bayes", "Code", "resolve"]

"""From whatever the user passed to data that can be fitted."""

from typing import Any

from codelength.contest import Field
from codelength.families.catalogue import Families
from codelength.sample import Data, Sample


def intake(x: Any, families: Families, **options: Any) -> tuple[Data, Field]:
    return Sample(x, **options), Field.of(families)

"""Model-written export formats with ground truth. `python -m onboarding.dialects FOLDER`, from tests/, writes them."""

from onboarding.dialects import first, second, third
from onboarding.dialects.world import DIALECTS, write

__all__ = ["DIALECTS", "first", "second", "third", "write"]

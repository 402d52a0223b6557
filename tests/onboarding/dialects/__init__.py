"""Model-written export formats with ground truth. `python -m onboarding.dialects FOLDER`, from tests/, writes them."""

from onboarding.dialects import first, fourth, second, third
from onboarding.dialects.world import DIALECTS, write

__all__ = ["DIALECTS", "first", "fourth", "second", "third", "write"]

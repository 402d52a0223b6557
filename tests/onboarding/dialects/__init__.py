"""Model-written export formats with ground truth. `python -m onboarding.dialects FOLDER`, from tests/, writes them."""

from onboarding.dialects import fifth, first, fourth, second, third
from onboarding.dialects.world import DIALECTS, write

__all__ = ["DIALECTS", "fifth", "first", "fourth", "second", "third", "write"]

"""Facts are a pure function of assertions and knowledge: identity, units, repeats and corrections."""

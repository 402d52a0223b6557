"""The vocabulary, the column table, and the values that every other layer shares."""

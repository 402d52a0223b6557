"""Translates the tree of a query to SQL, or raises UnsupportedError where SQL would not give the same answer."""

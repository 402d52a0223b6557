"""The store: one folder that holds a DuckDB database, and any knowledge of its own."""

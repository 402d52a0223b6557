"""One module for each comparison. Each has `run(bench, section)`."""

"""Scripts that each drive one engine in that engine's environment, and write what they measured as JSON."""

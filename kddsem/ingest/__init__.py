"""Takes files along the one path: read, reason, map, resolve and validate."""

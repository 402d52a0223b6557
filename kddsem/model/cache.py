"""Remembers slow results between runs, by the content of their input. Nothing about a patient may be kept here."""

import contextlib
import hashlib
import json
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import platformdirs


def _path(kind: str, key: str) -> Path:
    root = Path(os.environ.get("KDDSEM_CACHE") or platformdirs.user_cache_dir("kddsem"))
    return root / kind / f"{hashlib.sha256(key.encode()).hexdigest()}.json"


def recall(kind: str, key: str) -> Any:
    """What was remembered under the key, or None."""
    try:
        return json.loads(_path(kind, key).read_bytes())
    except (OSError, ValueError):
        return None


def remember(kind: str, key: str, value: Any) -> None:
    """Keep a JSON value. Where the cache cannot be written, the work is simply done again next time."""
    path = _path(kind, key)
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False, encoding="utf-8") as file:
            json.dump(value, file)
        Path(file.name).replace(path)


def cached(kind: str, key: str, compute: Callable[[], Any]) -> Any:
    value = recall(kind, key)
    if value is None:
        value = compute()
        remember(kind, key, value)
    return value

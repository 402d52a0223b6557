"""Keyed digests. Without a store's secret, they say nothing of what went into them."""

import hashlib


def keyed(secret: bytes, *parts: object) -> int:
    """A number below 2**62, so that counting up from it stays within a BIGINT."""
    message = "\x1f".join(map(str, parts)).encode(errors="surrogateescape")
    return int.from_bytes(hashlib.blake2b(message, key=secret, digest_size=8).digest()) >> 2

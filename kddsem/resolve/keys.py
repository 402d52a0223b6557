"""SQL that finds what a row or resource id refers to."""

from kddsem.model.systems import UUID


def each_key(column: str) -> str:
    """A row for each key in a column that has spaces between them."""
    return f"nullif(unnest(string_split({column}, ' ')), '') AS key"


def _places(rows: str, *, wanted: bool) -> str:
    """Each key with the places that it is looked for in, nearest first. A UUID needs no place."""
    outside_bundles = "true" if wanted else "r.bundle IS NULL"
    return f"""(
        SELECT * FROM (
            SELECT r.*, unnest([
                'bundle ' || r.bundle || ' ' || r.key,
                'file ' || r.file || ' ' || r.key,
                CASE WHEN {outside_bundles} THEN 'alone ' || f.site || ' ' || r.key END,
                'site ' || f.site || ' ' || r.key,
                'uuid ' || nullif(regexp_extract(lower(r.key), '{UUID}$'), '')
            ]) AS place, unnest([1, 2, 3, 4, 5]) AS distance
            FROM {rows} r JOIN file f ON f.id = r.file
        ) WHERE place IS NOT NULL
    )"""


def look_up(wanted: str, offered: str) -> str:
    """Select `id`, `target` and `certain` for each wanted row whose key is offered.

    `wanted` has id, file, bundle and key; `offered` has target, file, bundle and keys. The nearest place that holds
    the key decides, and the answer is certain if it holds one target for it.
    """
    offers = f"(SELECT target, file, bundle, {each_key('keys')} FROM {offered})"
    return f"""
        SELECT w.id, arg_min(o.target, w.distance) AS target, arg_min(o.certain, w.distance) AS certain
        FROM {_places(wanted, wanted=True)} w
        JOIN (
            SELECT place, min(target) AS target, min(target) = max(target) AS certain
            FROM {_places(offers, wanted=False)} GROUP BY place
        ) o USING (place)
        GROUP BY w.id"""

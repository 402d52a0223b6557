"""The error of a store against a dialect's ground truth: values and series that are missing, extra or misplaced."""

from collections import Counter, defaultdict

QUANTITIES = """SELECT ?mapping ?d ?id ?value ?code ?time ?unit ?condition WHERE {
  ?d a kdd:Quantity ; kdd:sourceValue ?value ; kdd:code ?code ; kdd:register/kdd:identifier ?id ;
     kdd:origin/kdd:mapping ?mapping .
  OPTIONAL { ?d kdd:time ?time } OPTIONAL { ?d kdd:sourceUnit ?unit } OPTIONAL { ?d kdd:condition/kdd:code ?condition }
}"""
SERIES = """SELECT DISTINCT ?mapping ?d ?id ?count ?rate WHERE {
  ?d a kdd:TimeSeries ; kdd:sampleCount ?count ; kdd:register/kdd:identifier ?id ; kdd:origin/kdd:mapping ?mapping .
  OPTIONAL { ?d kdd:rate ?rate }
}"""


def by_domain(store, query):
    found, frame = defaultdict(list), store.query(query)
    for row in frame.astype(object).where(frame.notna(), None).itertuples():
        found[row.mapping.partition("/")[0]].append(row)
    return found


def _letters(unit):
    return "".join(filter(str.isalnum, unit or "")).casefold()


def _strays(pairs):
    """How many pairs differ from the commonest one with the same first part."""
    votes = defaultdict(Counter)
    for key, value in pairs:
        votes[key][value] += 1
    return sum(counts.total() - max(counts.values()) for counts in votes.values())


def faults(values, series, quantities, recordings):
    """Variables and conditions count by how they group values, and not by their names."""
    conditions = defaultdict(frozenset)
    for row in quantities:
        conditions[row.d] |= {row.condition}
    found = {(row.id, row.value): row for row in quantities}
    pairs = [(true, found[key]) for true in values if (key := (true[0], float(true[3]))) in found]
    wanted = Counter((true[0], int(true[3]), round(float(true[4] or 0), 3)) for true in series)
    got = Counter((row.id, row.count, round(row.rate or 0, 3)) for row in recordings)
    variables = [(true[2], row.code) for true, row in pairs]
    circumstances = [[part for part in true[5].split("|") if not part.isdigit()] for true, _ in pairs]
    return +Counter(
        missing=len(values) - len(pairs),
        extra=len(conditions) - len({row.d for _, row in pairs}),
        time=sum(row.time is None or f"{row.time:%Y-%m-%dT%H:%M:%S}" != true[1] for true, row in pairs),
        unit=sum(bool(true[4]) and _letters(true[4]) != _letters(row.unit) for true, row in pairs),
        variable=_strays(variables) + _strays(pair[::-1] for pair in variables),
        condition=_strays(
            ((row.code, conditions[row.d]), tuple(parts)) for (_, row), parts in zip(pairs, circumstances, strict=True)
        ),
        series=(wanted - got).total(),
    )

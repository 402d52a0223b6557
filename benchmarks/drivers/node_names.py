"""The peers' IRI for each node of a kddsem store, so that answers can be compared node by node."""

from collections.abc import Iterable

from lxml import etree

import kddsem

_NODES = (
    "SELECT ?node ?id { ?node a kdd:Register ; kdd:identifier ?id }",
    "SELECT ?node ?id ?at { ?node a kdd:Measurement ; kdd:register/kdd:identifier ?id ; kdd:sourceTime ?at }",
    """SELECT ?node ?id ?at (STRAFTER(STR(?code), STR(loinc:)) AS ?test)
       { ?node a kdd:Datum ; kdd:register/kdd:identifier ?id ; kdd:sourceTime ?at ; kdd:code ?code }""",
)


def peer_iris(folder: str, labs: str, iris: Iterable[str]) -> dict[str, str]:
    """Finds each node's element in the export by its patient, time and code, and gives the IRI made of its id."""
    wanted, nodes = set(iris), {}
    with kddsem.open(folder) as store:
        for query in _NODES:
            frame = store.query(query)
            nodes |= {tuple(key): node for node, *key in frame[frame["node"].isin(wanted)].itertuples(index=False)}
    names = {}

    def name(element: etree._Element, *key: str | None) -> None:
        if key in nodes:
            names[nodes[key]] = f"http://example.org/{element.get('id')}"

    for _, patient in etree.iterparse(labs, tag="patient"):
        name(patient, who := patient.get("id"))
        for visit in patient.iter("visit"):
            name(visit, who, at := visit.get("at"))
            for result in visit:
                name(result, who, at, result.get("code"))
        patient.clear()
    return names


if __name__ == "__main__":
    import json
    import sys
    from pathlib import Path

    print(json.dumps(peer_iris(sys.argv[1], sys.argv[2], json.loads(Path(sys.argv[3]).read_text()))))

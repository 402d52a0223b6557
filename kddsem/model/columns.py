"""The column table: which column of the store each class and property of the graph is.

RDF export, SPARQL and SHACL read this table and know no column by name. The graph is exactly the triples that
`COLUMNS` describes: one for each row of a column's relation whose object is not NULL. No triple arises twice.
"""

from dataclasses import dataclass, replace

from kddsem.model.namespaces import KDD, RDF, RDFS

TYPE = RDF + "type"


@dataclass(frozen=True)
class Term:
    """How a column's values become RDF terms.

    `node` is a BIGINT id in a space (see `namespaces.node_iri`) and `iri` is a whole IRI as VARCHAR. `partialDate`
    is VARCHAR of length 4, 7 or 10: an xsd:gYear, xsd:gYearMonth or xsd:date. The other kinds name their XSD
    datatype; a `dateTime` is a TIMESTAMP in UTC, and a `double` is never NaN or infinite.
    """

    kind: str
    space: str = ""


IRI, STRING, DOUBLE, INTEGER = Term("iri"), Term("string"), Term("double"), Term("integer")
BOOLEAN, DATE, DATE_TIME, PARTIAL_DATE = Term("boolean"), Term("date"), Term("dateTime"), Term("partialDate")
REGISTER, MEASUREMENT, CONDITION = Term("node", "register"), Term("node", "measurement"), Term("node", "condition")
DATUM, NON_FACT, ORIGIN = Term("node", "datum"), Term("node", "non-fact"), Term("node", "origin")
IDENTIFIER, PROBLEM = Term("node", "identifier"), Term("node", "problem")


@dataclass(frozen=True)
class Relation:
    """Rows that give triples. `sql` is a table's name or a SELECT in brackets; its column `id` is the subject."""

    sql: str
    subject: Term
    #: Whether `id` is unique, so that several patterns on one subject need one scan.
    keyed: bool = False
    #: Whether a column `register` says whose row it is.
    personal: bool = True


@dataclass(frozen=True)
class Column:
    """The triples of one property that come from one relation. `sql` is the object: a column, or else a constant."""

    property: str
    relation: Relation
    sql: str
    term: Term
    #: The object of every row, where it is a fixed class.
    constant: str | None = None
    #: Every IRI that the column can hold, where that is known.
    choices: tuple[str, ...] | None = None
    #: A namespace of which the column holds no IRI.
    never: str | None = None
    #: Whether an object can be a node that no row describes.
    dangles: bool = False
    #: A cheaper way to ask for one object: a keyed relation, and a condition on its rows with `{}` for that IRI.
    shortcut: tuple[Relation, str] | None = None
    #: The same triples as the objects' own rows give them: their relation, a condition on it, and the subject.
    mirror: tuple[Relation, str, str] | None = None


#: The classes of data, each with the class above it. The column `class` of `datum` holds these names.
DATUM_CLASSES = {
    "Quantity": "Datum",
    "Category": "Datum",
    "Text": "Datum",
    "TimeSeries": "Datum",
    "Diagnosis": "Category",
    "Medication": "Category",
    "Procedure": "Category",
    "Allergy": "Category",
    "Immunization": "Category",
}
CATEGORIES = tuple(name for name, above in DATUM_CLASSES.items() if above == "Category")

_TABLES = {MEASUREMENT: "measurement", CONDITION: "condition", DATUM: "datum", NON_FACT: "non_fact"}
_OWN = {term: Relation(table, term, keyed=True) for term, table in {REGISTER: "register", **_TABLES}.items()}
_IDENTIFIERS = Relation("identifier", IDENTIFIER, keyed=True)
_ORIGINS = Relation(
    "(SELECT o.id, o.register, o.line, f.path, f.mapping FROM origin o JOIN file f ON f.id = o.file)",
    ORIGIN,
    keyed=True,
)
_PROBLEMS = Relation(
    "(SELECT p.*, f.path FROM (FROM problem UNION ALL BY NAME FROM unplaced) p JOIN file f ON f.id = p.file)",
    PROBLEM,
    keyed=True,
    personal=False,
)
_CONCEPTS = Relation("concept", IRI, keyed=True, personal=False)

_TIME = {
    "time": ("time", DATE_TIME),
    "endTime": ("end_time", DATE_TIME),
    "timePrecision": ("time_precision", STRING),
    "endPrecision": ("end_precision", STRING),
    "date": ("date", DATE),
    "sourceTime": ("source_time", STRING),
    "sourceEndTime": ("source_end", STRING),
    "zoneAssumed": ("zone_assumed", BOOLEAN),
    "elapsed": ("elapsed", DOUBLE),
}
_CODED = {"register": ("register", REGISTER), "code": ("code", IRI), "label": ("label", STRING), **_TIME}
_DATUM = {
    **_CODED,
    "flagged": ("flagged", BOOLEAN),
    "status": ("status", STRING),
    "specimen": ("specimen", STRING),
    "value": ("value", DOUBLE),
    "unit": ("unit", STRING),
    "sourceValue": ("source_value", DOUBLE),
    "sourceLimit": ("CASE WHEN comparator IS NOT NULL THEN written::DOUBLE END", DOUBLE),
    "sourceUnit": ("source_unit", STRING),
    "unitProblem": ("unit_problem", STRING),
    "comparator": ("comparator", STRING),
    "limit": ("bound", DOUBLE),
    "absentReason": ("absent_reason", STRING),
    "low": ("low", DOUBLE),
    "high": ("high", DOUBLE),
    "interpretation": ("interpretation", STRING),
    "answer": ("plain_answer", STRING),
    "answerLabel": ("answer_label", STRING),
    "dose": ("dose", DOUBLE),
    "doseUnit": ("dose_unit", STRING),
    "route": ("route", STRING),
    "text": ("text", STRING),
    "sampleCount": ("sample_count", INTEGER),
    "rate": ("rate", DOUBLE),
}
_NON_FACT = {
    "about": ("register", REGISTER),
    "reason": ("non_fact", STRING),
    "statedKind": ("class", STRING),
    "statedCode": ("code", IRI),
    "statedLabel": ("label", STRING),
    "statedTime": ("time", DATE_TIME),
    "statedDate": ("date", DATE),
    "statedValue": ("source_value", DOUBLE),
    "statedUnit": ("source_unit", STRING),
    "statedAnswer": ("answer_label", STRING),
    "statedText": ("text", STRING),
}


def _columns(relation: Relation, name: str, properties: dict[str, tuple[str, Term]]) -> list[Column]:
    """The class of every row of a keyed relation, and its single-valued properties."""
    typed = Column(TYPE, relation, f"'{KDD}{name}'", IRI, constant=KDD + name, choices=(KDD + name,))
    return [typed, *(Column(KDD + key, relation, sql, term) for key, (sql, term) in properties.items())]


def _pairs(name: str, subject: Term, term: Term, ends: str, source: str) -> Column:
    """A property with many values. `ends` selects the subject and the object from `source`."""
    return Column(
        name if ":" in name else KDD + name,
        Relation(f"(SELECT * FROM (SELECT register, {ends} FROM {source}) AS pairs(register, id, object))", subject),
        "object",
        term,
    )


def _held(name: str, parent: Term, child: Term, condition: str, subject: str) -> Column:
    """A property whose objects each name their one subject in their own row."""
    column = _pairs(name, parent, child, f"{subject}, id", f"{_TABLES[child]} WHERE {condition}")
    return replace(column, mirror=(_OWN[child], condition, subject))


def _links() -> list[Column]:
    """The tree downwards, child by child, and the direct links from each datum to everything above it."""
    found = [
        _held("hasDatum", MEASUREMENT, DATUM, "measurement IS NOT NULL", "measurement"),
        Column(KDD + "measurement", _OWN[DATUM], "measurement", MEASUREMENT),
    ]
    for child, name in {MEASUREMENT: "hasMeasurement", CONDITION: "hasCondition", DATUM: "hasDatum"}.items():
        found.append(_held(name, REGISTER, child, "top", "register"))
        for parent in (MEASUREMENT, CONDITION):
            rows = f"link WHERE parent_space = '{parent.space}' AND child_space = '{child.space}'"
            found.append(_pairs(name, parent, child, "parent, child", f"{rows} AND direct"))
            if child == DATUM:
                found.append(_pairs(parent.space, DATUM, parent, "child, parent", rows))
    return found


def _datum_classes() -> list[Column]:
    own = tuple(KDD + name for name in DATUM_CLASSES)
    categories = ", ".join(f"'{name}'" for name in CATEGORIES)
    category = f"CASE WHEN class IN ({categories}) THEN '{KDD}Category' END"
    concepts = "(SELECT d.register, d.id, c.class FROM datum d JOIN code_class c USING (code))"
    data = _OWN[DATUM]
    named, coded = f"class = replace({{}}, '{KDD}', '')", "code IN (SELECT code FROM code_class WHERE class = {})"
    return [
        Column(TYPE, data, f"'{KDD}' || class", IRI, choices=own, shortcut=(data, named)),
        Column(TYPE, data, category, IRI, choices=(KDD + "Category",), shortcut=(data, f"class IN ({categories})")),
        Column(TYPE, Relation(concepts, DATUM), "class", IRI, never=KDD, shortcut=(data, coded)),
    ]


COLUMNS: tuple[Column, ...] = (
    *_columns(
        _OWN[REGISTER],
        "Register",
        {"birthDate": ("birth_date", PARTIAL_DATE), "deathDate": ("death_date", PARTIAL_DATE), "sex": ("sex", STRING)},
    ),
    _pairs("identifier", REGISTER, STRING, "register, value", "(SELECT DISTINCT register, value FROM identifier)"),
    _pairs("hasIdentifier", REGISTER, IDENTIFIER, "register, id", "identifier"),
    replace(_pairs("alias", REGISTER, REGISTER, "register, alias", "alias"), dangles=True),
    *(
        _pairs(kind, REGISTER, STRING, "register, value", f"detail WHERE kind = '{kind}'")
        for kind in ("name", "address", "telecom")
    ),
    *_columns(
        _IDENTIFIERS,
        "Identifier",
        {"notation": ("value", STRING), "issuer": ("issuer", STRING), "clash": ("clash", STRING)},
    ),
    *_columns(_OWN[MEASUREMENT], "Measurement", {**_CODED, "status": ("status", STRING)}),
    *_columns(_OWN[CONDITION], "Condition", {key: _CODED[key] for key in ("register", "code", "label")}),
    *_columns(_OWN[DATUM], "Datum", _DATUM),
    *_datum_classes(),
    *(
        _pairs("coding", term, IRI, "id, unnest(string_split(codings, ' '))", _TABLES[term])
        for term in (MEASUREMENT, CONDITION, DATUM)
    ),
    _pairs("answer", DATUM, IRI, "id, unnest(string_split(answers, ' '))", "datum"),
    *_links(),
    *_columns(_OWN[NON_FACT], "NonFact", _NON_FACT),
    *(_pairs("origin", term, ORIGIN, "subject, id", f"origin WHERE space = '{term.space}'") for term in _OWN),
    *_columns(
        _ORIGINS, "Origin", {"file": ("path", STRING), "line": ("line", INTEGER), "mapping": ("mapping", STRING)}
    ),
    *_columns(
        _PROBLEMS,
        "SourceProblem",
        {
            "problem": ("kind", STRING),
            "message": ("message", STRING),
            "problemFile": ("path", STRING),
            "problemLine": ("line", INTEGER),
        },
    ),
    Column(RDFS + "label", _CONCEPTS, "label", STRING),
    Column(KDD + "conceptUnit", _CONCEPTS, "unit", STRING),
    Column(KDD + "possibleLow", _CONCEPTS, "possible_low", DOUBLE),
    Column(KDD + "possibleHigh", _CONCEPTS, "possible_high", DOUBLE),
    Column(RDFS + "subClassOf", Relation("subclass", IRI, personal=False), "above", IRI),
    Column(KDD + "hasCode", Relation("(SELECT class AS id, code FROM code_class)", IRI, personal=False), "code", IRI),
)

import pytest
from lxml import etree

from kddsem import readers
from kddsem.mapping import domain
from kddsem.mapping.stylesheet import Stylesheet
from kddsem.model.errors import UsageError
from kddsem.reasoning.ontology import Ontology

TEXT = """\
version: 1
name: ward
recognise:
  - {at: /ward/p, has: ["@id", v]}
records:
  /ward/p:
    "@id": identifier
    who?: name
  /ward/p/v:
    "@at": {role: time, dates: day first}
    w: {role: value, unit: kg, missing: -9}
"""
FILE = '<ward><p id="7 A"><who>Ilsabe</who><v at="13.02.2024"><w>70.5</w></v>\n{}</p></ward>'


@pytest.fixture
def build(tmp_path):
    def write(old="", new=""):
        assert old in TEXT
        (tmp_path / "ward").mkdir(exist_ok=True)
        (tmp_path / "ward" / "domain.yaml").write_text(TEXT.replace(old, new), encoding="utf-8")
        domain.build(tmp_path / "ward")
        return tmp_path / "ward"

    return write


def mapped(folder, more="", **options):
    (folder / "file.xml").write_text(FILE.format(more), encoding="utf-8")
    return Stylesheet(folder / "mapping.xsl").apply(next(readers.read(folder / "file.xml")), **options)


@pytest.mark.parametrize(
    ("old", "new", "line", "says"),
    [
        ("version: 1", "version: 2", 1, "Upgrade"),
        ("name: ward", "name: my ward", 2, "cannot name a domain"),
        ("records:", "record:", 5, "Did you mean 'records'"),
        ("identifier", "identifer", 7, "Did you mean 'identifier'"),
        ('"@id": identifier', "@id: identifier", 7, "needs quotes"),
        ('"@id": identifier', '"@id": ignore', 11, "belongs to no patient"),
        ("who?: name", '"@id": name', 8, "given twice"),
        ("who?: name", "\"who[document('x')]\": name", 8, "is no path"),
        ("who?: name", "who: {role: reference, to: /ward/q}", 8, "names no field"),
        ("who?: name", "who: {role: unit, of: x}", 8, "no field of this record"),
        ("who?: name", "who: elapsed", 8, "needs `unit`"),
        ("day first", "dmy", 10, "no setting for `dates`"),
        ("unit: kg", "units: kg", 11, "Did you mean 'unit'"),
        ("unit: kg", "concept: BodyWieght", 11, "Did you mean 'BodyWeight'"),
        ("unit: kg", "maximum: many", 11, "must be a number"),
        ("missing: -9}", "missing: -9", 11, "not valid YAML"),
    ],
)
def test_a_mistake_is_reported_with_its_line(build, old, new, line, says):
    with pytest.raises(UsageError, match=rf"domain\.yaml: line {line}: ") as error:
        build(old, new)
    assert says in str(error.value)


def test_generated_files_follow_the_domain_and_own_files_stay(build):
    folder = build()
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    (folder / "shapes.ttl").write_text("# mine\n")
    build("unit: kg", "unit: lb")
    assert 'unit="lb"' in (folder / "mapping.xsl").read_text()
    build()
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before | {"shapes.ttl": b"# mine\n"}


def test_a_folder_without_a_domain_file_is_left_alone(tmp_path):
    domain.build(tmp_path)
    assert list(tmp_path.iterdir()) == []
    assert domain.known_paths(tmp_path) is None


def test_known_paths(build):
    expected = {"/ward/p/@id": True, "/ward/p/who": False, "/ward/p/v/@at": True, "/ward/p/v/w": True}
    assert domain.known_paths(build()) == expected


def test_odd_values_are_kept_or_rejected_by_path(build):
    result = mapped(build(), '<v at="02/13/2024"><w>-9</w><w>heavy</w><x>1</x></v>')
    found = [(each.get("value"), each.get("absentReason")) for each in result.root.iter("{*}quantity")]
    assert found == [("70.5", ""), ("", "-9"), ("heavy", "")]
    assert [each.get("time") for each in result.root.iter("{*}quantity")] == ["2024-02-13", *["?02/13/2024"] * 2]
    [(line, reason)] = set(result.rejected)
    assert line == 2 and "/ward/p/v/@at" in reason and "line 10 of domain.yaml" in reason
    fates = {("/ward/p/v/@at", "rejected"), ("/ward/p/who", "withheld"), ("/ward/p/v/x", "unmapped")}
    assert fates <= set(result.account)


@pytest.mark.parametrize(("site", "issuer"), [("", "ward"), ("north", "north")])
def test_the_site_or_else_the_domain_issues_identifiers(build, site, issuer):
    register = mapped(build(), site=site).root[0]
    assert register.get("keys") == "ward:person:7_A"
    assert dict(register.find("{*}identifier").attrib) == {"value": "7 A", "issuer": issuer}


def test_the_users_text_stays_text(build):
    text = r"""a{b}'c"d %unit% <e> \ $f }"""
    quoted = "'" + text.replace("'", "''") + "'"
    options = f"unit: {quoted}, code: {quoted}, condition: {quoted}, maximum: 9, missing: {quoted}"
    folder = build("unit: kg, missing: -9", options)
    [quantity] = mapped(folder).root.iter("{*}quantity")
    assert [quantity.get("unit"), quantity.get("code"), quantity.getparent().get("code")] == [text] * 3
    labels = Ontology([folder / "ontology.ttl", folder / "shapes.ttl"]).values(
        "http://www.w3.org/2000/01/rdf-schema#label"
    )
    assert [text] in labels.values()


def test_independent_records_can_be_cut_and_cost_one_call_for_each_value(build):
    folder = build(", missing: -9", "")
    assert 'st:record "/ward/p"' in (folder / "ontology.ttl").read_text()
    [quantity] = etree.parse(folder / "mapping.xsl").iter("{*}quantity")
    assert [text for text in quantity.values() if "(" in text] == ["{k:line(.)}"]
    assert "st:record" not in (build("records:", "records:\n  /ward:\n    scale: unit") / "ontology.ttl").read_text()


def test_nested_sections_pass_down_their_time_and_conditions(build):
    folder = build("  /ward/p/v:\n", '  /ward/p//v:\n    "@side?": condition\n')
    root = mapped(folder, '<v at="14.02.2024" side="left"><v side="up"><w>3</w></v></v>').root
    first, nested = root.iter("{*}quantity")
    assert [etree.QName(each).localname for each in first.iterancestors()] == ["register", "records"]
    assert (nested.get("time"), nested.getparent().get("label")) == ("2024-02-14", "left / up")


def test_limits_and_text_in_a_number_are_findings(build, store, inbox):
    folder = build("missing: -9", "maximum: 300")
    store.ingest(inbox("a.xml", FILE.format('<v at="14.02.2024"><w>705</w><w>heavy</w></v>')), domains=folder)
    flagged = store.query("SELECT ?v WHERE { ?d kdd:flagged true ; kdd:sourceValue ?v }")
    assert list(flagged["v"]) == [705]
    assert list(store.query("SELECT ?t WHERE { ?d kdd:text ?t }")["t"]) == ["heavy kg"]

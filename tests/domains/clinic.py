"""Two small domains: one written as OWL, XSLT and SHACL, and one as domain.yaml."""

ONTOLOGY = """@prefix : <urn:example:clinic:> . @prefix kdd: <urn:kddsem:model:> . @prefix st: <urn:kddsem:structure:> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix code: <urn:kddsem:code:clinic:> .
@prefix concept: <urn:kddsem:concept:> . <> a owl:Ontology ; owl:imports <absent.owl> .
:File a owl:Class ; rdfs:subClassOf st:Export ; rdfs:label "clinic" ; st:mapping "mapping.xsl" ; owl:equivalentClass
    [ owl:onProperty st:root ; owl:someValuesFrom [ owl:onProperty st:name ; owl:hasValue "clinic" ] ] .
:Patient a owl:Class ; rdfs:subClassOf kdd:Register, [ owl:onProperty kdd:birthDate ; owl:allValuesFrom _:lately ],
    [ owl:onProperty kdd:hasMeasurement ; owl:allValuesFrom :Visit ] .
:Visit a owl:Class ; rdfs:subClassOf kdd:Measurement, [ owl:onProperty kdd:hasDatum ; owl:someValuesFrom :Weight ],
    [ owl:onProperty kdd:hasDatum ; owl:allValuesFrom [ owl:unionOf ( :Weight :Pulse ) ] ],
    [ owl:onProperty kdd:hasDatum ; owl:maxQualifiedCardinality 1 ; owl:onClass :Weight ] .
:Weight a owl:Class ; rdfs:subClassOf kdd:Quantity ;
    owl:equivalentClass [ owl:onProperty kdd:code ; owl:hasValue code:weight ] .
:Pulse a owl:Class ; rdfs:subClassOf kdd:Quantity ;
    owl:equivalentClass [ owl:onProperty kdd:code ; owl:hasValue code:pulse ] .
concept:HeartRate kdd:hasCode code:pulse .
_:lately a rdfs:Datatype; owl:onDatatype xsd:date; owl:withRestrictions ([xsd:minInclusive "1900-01-01"^^xsd:date]) .
"""
MAPPING = """<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
    xmlns:k="urn:kddsem:mapping" xmlns="urn:kddsem:records" exclude-result-prefixes="k">
  <xsl:template match="/"><records><xsl:apply-templates select="clinic/patient"/></records></xsl:template>
  <xsl:template match="patient">
    <register birthDate="{k:take(@born)}" line="{k:line(.)}">
      <identifier value="{k:take(@id)}" issuer="clinic"/><xsl:apply-templates select="visit"/>
    </register>
  </xsl:template>
  <xsl:template match="visit">
    <measurement label="visit" time="{k:take(@on)}" line="{k:line(.)}"><xsl:apply-templates select="*"/></measurement>
  </xsl:template>
  <xsl:template match="visit/*">
    <quantity system="clinic" code="{name()}" value="{k:take(.)}" unit="{k:take(@unit)}" line="{k:line(.)}"/>
  </xsl:template>
</xsl:stylesheet>
"""
SHAPES = """@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix kdd: <urn:kddsem:model:> .
<urn:example:clinic:Dated> a sh:NodeShape ; sh:targetClass kdd:Quantity ;
    sh:property [ sh:path kdd:time ; sh:minCount 1 ; sh:message "Every value needs its time." ] .
"""
EXPORT = """<clinic>
<patient id="007" born="1970-02-03">
<visit on="2024-03-01">
<weight unit="kg">70</weight>
<pulse unit="/min">61</pulse>
</visit>
<visit on="2024-04-01"><weight unit="kg">72</weight></visit>
</patient>
</clinic>
"""
WRITTEN = {"ontology.ttl": ONTOLOGY, "mapping.xsl": MAPPING, "shapes.ttl": SHAPES}

YAML = """version: 1
name: labs
format: table
recognise: {at: /table/columns, has: [patient, taken, glucose, sodium]}
records:
  /table/row:
    patient: identifier
    taken: {role: time}
    glucose: {role: value, unit: mg/dL, concept: Glucose}
    sodium: {role: value, unit: mmol/L}
"""
TABLE = "Patient,Taken,Glucose,Sodium\n007,2024-03-01,95,140\n008,2024-03-02,101,138\n"


def write(folder, files, *edits):
    """Writes a domain. `edits` are pairs of a text that occurs in it and the text to put in its place."""
    folder.mkdir(parents=True, exist_ok=True)
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert any(old in text for text in files.values()), old
        files = {name: text.replace(old, new) for name, text in files.items()}
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def written(folder, *edits, more=""):
    return write(folder, {**WRITTEN, "ontology.ttl": ONTOLOGY + more}, *edits)


def generated(folder, *edits):
    return write(folder, {"domain.yaml": YAML}, *edits)

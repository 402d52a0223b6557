"""Writes a domain's shapes: numbers where it expects them, within the limits that it declares."""

from kddsem.mapping.domain.data import takes_code
from kddsem.mapping.domain.layout import Layout
from kddsem.mapping.domain.ontology import prefixes, quoted
from kddsem.model.knowledge import Knowledge
from kddsem.model.namespaces import SH
from kddsem.model.systems import Systems


def write(layout: Layout) -> str:
    domain, systems = layout.domain, Systems(Knowledge())
    codes = {
        datum: f"<{systems.code_iri(domain.name, datum.code)}>"
        for datum in layout.data
        if datum.role == "value" and not takes_code(layout, datum)
    }
    shapes = [prefixes(domain, sh=SH)]
    if codes:
        message = "A number was expected. If this text means that there is none, list it under `missing`."
        shapes.append(
            ":Numeric a sh:NodeShape ; sh:targetClass kdd:Text ; sh:severity sh:Warning ;\n"
            f"    sh:message {quoted(message)} ;\n"
            f"    sh:not [ sh:path kdd:code ; sh:minCount 1 ; sh:in ( {' '.join(dict.fromkeys(codes.values()))} ) ] .\n"
        )
    for number, (datum, code) in enumerate(codes.items(), 1):
        ends = {"minInclusive": datum.options.get("minimum"), "maxInclusive": datum.options.get("maximum")}
        if limits := " ; ".join(f"sh:{name} {float(end):.15e}" for name, end in ends.items() if end):
            message = f"{datum.code} is outside the limits on line {datum.line} of domain.yaml."
            shapes.append(
                f":Limits{number} a sh:NodeShape ; sh:targetClass kdd:Quantity ; sh:message {quoted(message)} ;\n"
                f"    sh:or ( [ sh:not [ sh:path kdd:code ; sh:hasValue {code} ] ]\n"
                f"        [ sh:path kdd:sourceValue ; {limits} ] ) .\n"
            )
    return "\n".join(shapes)

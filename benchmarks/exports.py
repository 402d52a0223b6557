"""The laboratory export, written again in other formats."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from lxml import etree


def _patients(labs: Path) -> Iterator[etree._Element]:
    for _, patient in etree.iterparse(labs, tag="patient"):
        yield patient
        patient.clear()


def write_csv(labs: Path, folder: Path) -> Path:
    """One table, with a row for each result."""
    path = folder / "labs.csv"
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["patient_id", "birth_date", "sex", "visit_id", "time", "loinc_code", "value", "unit"])
        for patient in _patients(labs):
            person = patient.get("id"), patient.findtext("born"), patient.findtext("sex")
            for visit in patient.iter("visit"):
                start = *person, visit.get("id"), visit.get("at")
                table.writerows((*start, result.get("code"), result.text, result.get("unit")) for result in visit)
    return path


def _line(file: TextIO, kind: str, element: etree._Element, **fields: Any) -> dict[str, str]:
    """Write a resource, and give a reference to it."""
    file.write(json.dumps({"resourceType": kind, "id": element.get("id"), **fields}, separators=(",", ":")) + "\n")
    return {"reference": f"{kind}/{element.get('id')}"}


def write_ndjson(labs: Path, folder: Path) -> Path:
    """A FHIR bulk export: one file for each type of resource."""
    with (
        (folder / "Patient.ndjson").open("w") as patients,
        (folder / "Encounter.ndjson").open("w") as encounters,
        (folder / "Observation.ndjson").open("w") as observations,
    ):
        for patient in _patients(labs):
            subject = _line(
                patients,
                "Patient",
                patient,
                identifier=[{"system": "urn:oid:2.999.1", "value": patient.get("id")}],
                gender="female" if patient.findtext("sex") == "F" else "male",
                birthDate=patient.findtext("born"),
            )
            for visit in patient.iter("visit"):
                kind = {"class": {"system": "http://terminology.hl7.org/CodeSystem/v3-ActCode", "code": "AMB"}}
                at = visit.get("at")
                encounter = _line(
                    encounters, "Encounter", visit, status="finished", subject=subject, period={"start": at}, **kind
                )
                for result in visit:
                    unit = {
                        "unit": result.get("unit"),
                        "system": "http://unitsofmeasure.org",
                        "code": result.get("unit"),
                    }
                    _line(
                        observations,
                        "Observation",
                        result,
                        status="final",
                        code={"coding": [{"system": "http://loinc.org", "code": result.get("code")}]},
                        subject=subject,
                        encounter=encounter,
                        effectiveDateTime=at,
                        valueQuantity={"value": float(result.text), **unit},
                    )
    return folder

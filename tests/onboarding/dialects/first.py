"""The first batch of model-written dialects."""

import base64
import json
import struct
from datetime import UTC, timedelta

from onboarding.dialects.world import (
    STAFF,
    STREET,
    as_csv,
    as_json,
    as_xlsx,
    comma,
    declare,
    dialect,
    fields,
    tag,
    xsd,
)


@dialect()
def audiogramm(w):
    """Thresholds by ear and frequency, both of them conditions."""

    def ear(p, t, side):
        tones = [
            tag("Ton", Hz=hz, Pegel_dB=w.value(p, t, "Pegel", 5, 95, 0, "dB", f"{side}|{hz}Hz"))
            for hz in (500, 1000, 2000, 4000)
        ]
        return tag("Ohr", tones, Seite=side)

    def test(p, t):
        when = fields(Untersuchungsdatum=f"{t:%d.%m.%Y %H:%M}", Kalibrierdatum="14.11.2024", Kabine=w.pick([1, 2]))
        return tag("Audiogramm", when, tag("Pruefer", w.pick(STAFF)), [ear(p, t, s) for s in ("rechts", "links")])

    people = [
        tag(
            "Proband",
            fields(Kennung=p.id, Familienname=p.family, Geboren=f"{p.born:%d.%m.%Y}"),
            [test(p, t) for t in w.visits(2)],
        )
        for p in w.patients("A{:05}", below=99_999)
    ]
    return {"audio.xml": tag("Audiometrie", people)}


@dialect()
def holter_base64(w):
    """Signals as base64, a surrogate id beside the record number, and values in a summary."""

    def lead(p, name):
        samples = list(map(int, w.signal(p, name, 250, 0, 900)))
        data = base64.b64encode(struct.pack(f"<{len(samples)}h", *samples)).decode()
        return tag("Lead", tag("WaveData", data), tag("SampleCount", len(samples)), id=name)

    def study(n, p, t):
        summary = fields(
            MeanHR_bpm=w.value(p, t, "mean", 60, 90, 0, "bpm"),
            MaxHR_bpm=w.value(p, t, "max", 110, 170, 0, "bpm"),
            QTc_ms=w.value(p, t, "qtc", 380, 470, 0, "ms"),
        )
        strip = tag("Strip", [lead(p, name) for name in ("II", "V1", "V5")], sampleRateHz=250, encoding="int16le")
        person = tag("Pt", fields(Id=n, ChartNo=p.id, Last=p.family, First=p.given, DOB=f"{p.born:%d-%b-%Y}"))
        times = fields(HookupTime=f"{t:%d-%b-%Y %H:%M}", ScanCompleted=f"{w.later(t):%d-%b-%Y %H:%M}")
        return tag("Holter", person, times, tag("Recorder", serial=w.serial()), tag("Summary", summary), strip)

    return {"holter.xml": tag("HolterBatch", [study(n, p, w.visits(1)[0]) for n, p in enumerate(w.patients(), 1)])}


@dialect()
def consultas_xlsx(w):
    """Two sheets joined by a row key, with units in the headers."""
    people = [["Id", "NHC", "Apellidos", "F. nacimiento", "Sexo", "Teléfono"]]
    visits = [["Id consulta", "Id paciente", "Fecha", "Peso (kg)", "Talla (cm)", "TA (mmHg)", "Próxima cita", "Box"]]
    for n, p in enumerate(w.patients(), 1):
        people.append([n, p.id, p.family, p.born, p.sex("M", "H"), f"6{w.serial()}123"])
        for t in w.visits(clock=False):
            weight, height = w.value(p, t, "peso", 50, 99, 1, "kg"), w.value(p, t, "talla", 150, 190, 0, "cm")
            pair = w.value(p, t, "tas", 105, 149, 0, "mmHg") + "/" + w.value(p, t, "tad", 55, 95, 0, "mmHg")
            next_visit = t + timedelta(days=90)
            visits.append([w.serial(), n, t, float(weight), int(height), pair, next_visit, w.pick([1, 2, 3])])
    return {"consultas.xlsx": as_xlsx(Pacientes=people, Consultas=visits)}


@dialect()
def lab_drie_tabellen(w):
    """Three files: people, a list of tests, and results that refer to both."""
    tests = [
        (11, "Natrium", "mmol/l", 130, 148, 0),
        (12, "Kreatinine", "umol/l", 50, 120, 0),
        (17, "Hb", "mmol/l", 6, 10, 1),
    ]
    people = [["patientnummer", "achternaam", "geboortedatum", "geslacht", "woonplaats"]]
    results = [["uitslag_id", "patientnummer", "bepaling_id", "afnametijd", "autorisatietijd", "uitslag"]]
    for p in w.patients("{:07}"):
        people.append([p.id, p.family, f"{p.born:%d-%m-%Y}", p.sex("V", "M"), STREET])
        for t in w.visits():
            for key, name, unit, *spread in tests:
                value = comma(w.value(p, t, name, *spread, unit))
                results.append([w.serial(), p.id, key, f"{t:%d-%m-%Y %H:%M}", f"{w.later(t):%d-%m-%Y %H:%M}", value])
    listed = [["bepaling_id", "omschrijving", "eenheid", "ondergrens", "bovengrens"], *(test[:5] for test in tests)]
    return {f"{name}.csv": as_csv(rows, ";") for name, rows in (("p", people), ("b", listed), ("u", results))}


@dialect()
def wearable_ndjson(w):
    """One line for each reading, with terse keys and epoch milliseconds."""
    kinds = [("hr", "bpm", 55, 110, 0), ("skin_temp", "degC", 31, 36, 2), ("resp", "1/min", 10, 24, 1)]
    lines = []
    for p in w.patients("u-{:x}"):
        for t in w.visits():
            stamp = int(t.replace(tzinfo=UTC).timestamp() * 1000)
            for kind, unit, *spread in kinds:
                value = float(w.value(p, t, kind, *spread, unit))
                device = {"fw": "2.4.1", "battery": int(w.number(20, 99))}
                lines.append(
                    {"subj": p.id, "ts": stamp, "rx": stamp + 61_000, "k": kind, "v": value, "u": unit, "dev": device}
                )
    return {"feed.ndjson": "".join(json.dumps(line) + "\n" for line in lines)}


@dialect()
def hgpo_minutes(w):
    """A glucose tolerance test: minutes since its start, decimal commas, and units inside the values."""

    def point(p, t, minutes):
        at = t + timedelta(minutes=minutes)
        sugar, insulin = w.value(p, at, "g", 0.7, 2.1, 2, "g/L"), w.value(p, at, "i", 4, 90, 1, "mUI/L")
        return tag(
            "point", fields(glycemie=f"{comma(sugar)} g/L", insuline=f"{comma(insulin)} mUI/L"), delaiMin=minutes
        )

    def test(p, t):
        who = tag("patient", tag("nomUsuel", p.family), tag("ddn", f"{p.born:%d/%m/%Y}"), nip=p.id)
        points = [point(p, t, minutes) for minutes in (0, 30, 60, 120)]
        return tag("epreuve", who, tag("debut", f"{t:%d/%m/%Y %Hh%M}"), tag("validePar", w.pick(STAFF)), points)

    return {"hgpo.xml": tag("lot", [test(p, t) for p in w.patients() for t in w.visits(2)])}


@dialect()
def oftalmo_colunas(w):
    """One row for each visit, with the eye in the names of the columns."""
    rows = [
        [
            "Prontuário",
            "Nome",
            "Idade",
            "Data do exame",
            "PIO OD (mmHg)",
            "PIO OE (mmHg)",
            "Paquimetria OD (µm)",
            "Paquimetria OE (µm)",
            "CRM",
            "Obs.",
        ]
    ]
    for p in w.patients():
        for t in w.visits(clock=False):
            pressures = [comma(w.value(p, t, "pio", 10, 28, 1, "mmHg", eye)) for eye in ("OD", "OE")]
            depths = [w.value(p, t, "paq", 490, 600, 0, "µm", eye) if w.chance(0.8) else "NR" for eye in ("OD", "OE")]
            note = w.pick(["", "", f"filha de {p.given} {p.family} ligou para remarcar a consulta"])
            rows.append(
                [
                    p.id,
                    f"{p.given} {p.family}",
                    2025 - p.born.year,
                    f"{t:%d/%m/%Y}",
                    *pressures,
                    *depths,
                    w.pick([48211, 51907]),
                    note,
                ]
            )
    return {"glaucoma.tsv": as_csv(rows, "\t")}


@dialect()
def keyed_json(w):
    """Ids and dates are the keys of objects."""
    people = {}
    for p in w.patients("PT{:06}"):
        days = {
            f"{t:%Y-%m-%d}": {
                "weightKg": float(w.value(p, t, "weight", 55, 99, 1, "Kg")),
                "peakFlowLMin": int(w.value(p, t, "pef", 250, 600, 0, "L/min")),
                "symptomScore": int(w.value(p, t, "score", 0, 20, 0)),
                "appVersion": 31,
            }
            for t in w.visits(4, clock=False)
        }
        people[p.id] = {"name": f"{p.given} {p.family}", "yearOfBirth": p.born.year, "diary": days}
    return {"diary.json": as_json({"generated": "2025-09-01T10:00:00Z", "patients": people})}


@dialect()
def form_fields(w):
    """Every field, the patient's too, is a pair of a name and a value."""

    def form(p, t):
        entries = {
            "SubjectID": p.id,
            "Surname": p.family,
            "VisitDate": f"{t:%d%b%Y}".upper(),
            "EnteredOn": f"{w.later(t) + timedelta(days=2):%d%b%Y}".upper(),
            "Grip strength (kg)": w.value(p, t, "grip", 15, 50, 1, "kg"),
            "Gait speed (m/s)": w.value(p, t, "gait", 0.5, 1.6, 2, "m/s"),
            "MMSE score": w.value(p, t, "mmse", 15, 30, 0) if w.chance(0.8) else "-99",
            "Site": "104",
        }
        return tag("Form", [tag("Entry", fields(Key=key, Val=value)) for key, value in entries.items()], rev=3)

    return {
        "forms.xml": tag(
            "Forms", [form(p, t) for p in w.patients("104-{:03}", below=999) for t in w.visits(clock=False)]
        )
    }


@dialect()
def columns_and_rows(w):
    """A query result: the names of the columns, then rows as arrays."""
    columns = ["obs_id", "mrn", "charted_at", "taken_at", "posture", "sbp_mmhg", "dbp_mmhg", "nurse_no"]
    rows = []
    for p in w.patients("{:08}"):
        for t in w.visits(2):
            for posture in ("lying", "standing"):
                high, low = (
                    w.value(p, t, "s", 100, 170, 0, "mmhg", posture),
                    w.value(p, t, "d", 50, 95, 0, "mmhg", posture),
                )
                rows.append(
                    [w.serial(), p.id, str(w.later(t)), str(t), posture, int(high), int(low), w.pick([311, 478])]
                )
    return {"result.json": as_json({"query": "orthostatic", "columns": columns, "rows": rows, "rowCount": len(rows)})}


_CTG = [
    declare("G1", note="Identificador de la paciente"),
    declare("G2", note="Fecha del registro (AAAAMMDD)"),
    declare("G3", note="Hora del registro (HHMM)"),
    declare("G4", "int", "Código de la matrona"),
    declare("M1", "int", "Frecuencia basal fetal en lpm. 999 = no consta"),
    declare("M2", "decimal", "Temperatura materna (°C)"),
    declare("S1", note="Frecuencia cardiaca fetal, muestreada a 4 Hz"),
]


@dialect(xsd(declare("CTG", children=[declare("R", children=_CTG, many=True)])))
def ctg_opaco(w):
    """Names that say nothing; the schema's documentation says all."""

    def record(p, t):
        basal = w.value(p, t, "basal", 115, 160, 0, "lpm") if w.chance(0.85) else 999
        trace = ";".join(w.signal(p, f"fcf {t}", 4, 140, 12))
        values = {"M1": basal, "M2": w.value(p, t, "temp", 36, 38, 1, "°C"), "S1": trace}
        return tag("R", fields(G1=p.id, G2=f"{t:%Y%m%d}", G3=f"{t:%H%M}", G4=w.pick([207, 344, 391]), **values))

    return {"ctg.xml": tag("CTG", [record(p, t) for p in w.patients() for t in w.visits(2)])}

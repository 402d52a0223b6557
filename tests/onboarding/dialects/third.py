"""The third batch of model-written dialects: shapes that databases and devices export, in their own jargon."""

import base64
import struct
from datetime import UTC, timedelta

from onboarding.dialects.world import STAFF, as_csv, as_json, as_xlsx, comma, declare, dialect, fields, tag, xsd


@dialect()
def trial_odm(w):
    """Items are named by OIDs, which the metadata explain; units lie two references away."""
    items = {
        "I.10": ("Systolic", "U.1", 100, 170, 0),
        "I.11": ("Body temperature", "U.2", 35, 39, 1),
        "I.12": ("Six-minute walk", "U.3", 200, 600, 0),
    }
    units = {"U.1": "mmHg", "U.2": "°C", "U.3": "m"}
    definitions = [
        tag("ItemDef", tag("UnitRef", UnitOID=unit), OID=oid, Name=name, Length=5)
        for oid, (name, unit, *_) in items.items()
    ]
    definitions.append(tag("ItemDef", OID="I.1", Name="Date of assessment", Length=10))

    def event(p, n, t):
        data = [
            tag("ItemData", ItemOID=oid, Value=w.value(p, t, oid, *spread, units[unit]))
            for oid, (_, unit, *spread) in items.items()
        ]
        audit = tag("AuditRecord", tag("UserRef", UserOID="USR.7"), tag("DateTimeStamp", w.later(t).isoformat()))
        return tag(
            "StudyEventData",
            audit,
            tag("ItemGroupData", tag("ItemData", ItemOID="I.1", Value=f"{t:%Y-%m-%d}"), data),
            RepeatKey=n,
        )

    subjects = [
        tag("SubjectData", [event(p, n, t) for n, t in enumerate(w.visits(clock=False), 1)], SubjectKey=p.id)
        for p in w.patients("07-{:04}", below=9999)
    ]
    study = tag("Study", [tag("Unit", OID=oid, Name=name) for oid, name in units.items()], definitions)
    return {"odm.xml": tag("ODM", study, tag("ClinicalData", subjects), CreationDateTime="2025-09-01T08:00:00")}


@dialect()
def mongo_scale(w):
    """Documents of a body composition scale, whose users are the patients and whose units are listed once."""

    def weighing(p, t):
        stamp = {"$date": t.replace(tzinfo=UTC).isoformat()}
        body = {name: float(w.value(p, t, name, *spread, unit)) for name, (unit, *spread) in kinds.items()}
        return {
            "_id": {"$oid": f"{w.serial():024x}"},
            "userId": p.id,
            "createdAt": {"$date": w.later(t).isoformat()},
            "weighedAt": stamp,
            "scaleId": w.pick([301, 377]),
            "body": body,
        }

    kinds = {
        "mass": ("kg", 50, 110, 1),
        "fat": ("%", 12, 45, 1),
        "bmr": ("kcal", 1200, 2100, 0),
        "impedance": ("ohm", 400, 700, 0),
    }
    documents = [weighing(p, t) for p in w.patients() for t in w.visits()]
    return {
        "dump.json": as_json(
            {"meta": {"units": {name: kind[0] for name, kind in kinds.items()}}, "documents": documents}
        )
    }


@dialect()
def oracle_beatmung(w):
    """A row set with a database's abbreviations, and minutes since admission."""
    kinds = [(4711, "PEEP", "mbar", 4, 14, 1), (4720, "AMV", "l/min", 4, 12, 2), (4735, "Vt", "ml", 300, 650, 0)]
    rows = []
    for p in w.patients():
        start, case = w.visits(1)[0], w.serial()
        for minutes in sorted(w.random.sample(range(20, 3000), 3)):
            for key, name, unit, *spread in kinds:
                value = comma(w.value(p, start + timedelta(minutes=minutes), name, *spread, unit))
                cells = fields(
                    PATNR=p.id,
                    FALNR=case,
                    AUFN_TS=f"{start:%d.%m.%Y %H:%M:%S}",
                    MIN_SEIT_AUFN=minutes,
                    VARID=key,
                    VARBEZ=name,
                    MW=value,
                    EINH=unit,
                    ERFUSR=w.pick([9120, 9455]),
                    MANDT=100,
                )
                rows.append(tag("ROW", cells, num=len(rows) + 1))
    return {"query.xml": tag("ROWSET", rows)}


@dialect()
def redcap_events(w):
    """Demographics on a row of their own, and visits on later rows."""
    rows = [
        [
            "record_id",
            "redcap_event_name",
            "redcap_repeat_instance",
            "dob",
            "gender",
            "vs_date",
            "hgb_gdl",
            "ferritin_ng_ml",
            "eq5d_vas",
            "vitals_complete",
        ]
    ]
    for p in w.patients("{}", below=9999):
        rows.append([p.id, "enrolment_arm_1", "", p.born, p.sex(0, 1), *[""] * 5])
        for n, t in enumerate(w.visits(clock=False), 1):
            values = (
                w.value(p, t, "hgb", 8, 16, 1, "gdl"),
                w.value(p, t, "fer", 10, 400, 0, "ng_ml"),
                w.value(p, t, "vas", 20, 100, 0),
            )
            rows.append([p.id, "followup_arm_1", n, "", "", t.date(), *values, w.pick([1, 2, 2])])
    return {"data.csv": as_csv(rows)}


@dialect()
def densitometria(w):
    """The site is a condition, and the header that holds the time has a finding too."""

    def region(p, t, site):
        values = [("DMO", "g/cm2", 0.6, 1.3, 3), ("TScore", "", -3.5, 1, 1), ("CMO", "g", 3, 60, 2)]
        return tag(
            "Regiao",
            [tag(name, comma(w.value(p, t, name, *spread, unit, site)), unid=unit) for name, unit, *spread in values],
            sitio=site,
        )

    def exam(p, t):
        head = fields(
            Aquisicao=f"{t:%d/%m/%Y %H:%M}",
            Indicacao=w.pick(["rastreio", "fratura", "corticoide"]),
            Tecnico=w.pick(STAFF),
            Guia=w.serial(),
        )
        return tag(
            "Exame",
            tag("Cabecalho", head),
            tag("Resultados", [region(p, t, site) for site in ("L1-L4", "Colo femoral", "Fêmur total")]),
        )

    return {
        "dxa.xml": tag(
            "Lote",
            [
                tag("Utente", tag("Nome", f"{p.given} {p.family}"), [exam(p, t) for t in w.visits(2)], nUtente=p.id)
                for p in w.patients()
            ],
        )
    }


@dialect()
def couveuse_tendances(w):
    """Trends as repeated points with a step, and weights that are a decoy for birth dates."""

    def trend(p, name, unit, level):
        return tag(
            "tendance",
            [tag("pt", i=n, v=sample) for n, sample in enumerate(w.signal(p, name, 0.2, level, 3, 1))],
            voie=name,
            unite=unit,
        )

    def baby(p, t):
        values = fields(
            poidsNaissanceG=w.value(p, t, "pn", 900, 3900, 0, "G"), pcCm=w.value(p, t, "pc", 24, 37, 1, "Cm")
        )
        record = tag("enregistrement", tag("pas", 5, unite="s"), trend(p, "FC", "bpm", 150), trend(p, "SpO2", "%", 94))
        return tag(
            "bebe",
            tag("ippMere", w.serial()),
            tag("ipp", p.id),
            tag("pesee", values, le=f"{t:%Y-%m-%dT%H:%M}"),
            tag("couveuse", w.pick([11, 14, 17])),
            record,
        )

    return {"neonat.xml": tag("unite", [baby(p, w.visits(1)[0]) for p in w.patients()])}


@dialect()
def ganganalyse_xlsx(w):
    """A sheet with a title, a row of units, a separate clock time, and footwear as a condition."""
    rows = [
        ["Ganglabor Export"],
        ["Stand: 01.09.2025"],
        [],
        [
            "Prob.-Code",
            "Geb.",
            "Messtag",
            "Beginn",
            "Schuhwerk",
            "Kadenz",
            "Schrittlänge",
            "Tempo",
            "Matte",
            "Untersucher",
        ],
        [None] * 5 + ["1/min", "cm", "km/h"],
    ]
    for p in w.patients("GL{:04}", below=9999):
        for t in w.visits(2):
            for shoes in ("barfuß", "Orthese"):
                values = [
                    float(w.value(p, t, name, *spread, shoes))
                    for name, spread in (
                        ("k", (80, 125, 0, "1/min")),
                        ("s", (40, 75, 1, "cm")),
                        ("t", (2, 5.5, 2, "km/h")),
                    )
                ]
                rows.append([p.id, p.born, t.date(), t.time(), shoes, *values, w.pick([5501, 5502]), w.pick(STAFF)])
    return {"gang.xlsx": as_xlsx(Messungen=rows)}


@dialect()
def typed_observations(w):
    """Flat objects of several types in one list, with a result in two parts."""
    objects = []
    for p in w.patients("{:07}"):
        key = f"{w.serial():x}-aa"
        objects.append(
            {"type": "client", "uuid": key, "fileNumber": p.id, "surname": p.family, "birthdate": str(p.born)}
        )
        for t in w.visits():
            head = {
                "type": "obs",
                "client": key,
                "obsDatetime": t.isoformat(),
                "dateCreated": w.later(t).isoformat(),
                "voided": False,
                "creator": w.pick([4, 19]),
            }
            for concept, name, unit, *spread in (
                (5089, "Weight", "kg", 45, 90, 1),
                (5497, "CD4 count", "cells/uL", 80, 900, 0),
                (856, "Viral load", "copies/mL", 40, 90000, 0),
            ):
                objects.append(
                    head
                    | {
                        "conceptId": concept,
                        "conceptName": name,
                        "valueNumeric": float(w.value(p, t, name, *spread, unit)),
                        "units": unit,
                    }
                )
    return {"sync.json": as_json(objects)}


_ECG = [
    declare(
        "Kop",
        children=[
            declare("Dossier"),
            declare("Opgenomen", "dateTime"),
            declare("Beoordeeld", "dateTime"),
            declare("Wagen", "int"),
        ],
    ),
    declare(
        "Maten",
        children=[
            declare(name, "int", f"{note} in ms")
            for name, note in (("PQ", "PQ-tijd"), ("QRS", "QRS-duur"), ("QT", "QT-tijd"))
        ]
        + [declare("As", "int", "Hartas in graden")],
    ),
    declare(
        "Golven",
        children=[
            declare("Tempo", "int", "Aantal monsters per seconde"),
            declare("Netfilter", "int", "in Hz"),
            *(declare(lead, "base64Binary", "16 bit, big-endian") for lead in ("I", "II", "aVF")),
        ],
    ),
]


@dialect(xsd(declare("Ecg", children=_ECG)))
def rust_ecg(w):
    """One recording in each file; the intervals are named like times, and the rate like nothing."""

    def ecg(p, t):
        def lead(name):
            samples = list(map(int, w.signal(p, name, 500, 0, 700)))
            return tag(name, base64.b64encode(struct.pack(f">{len(samples)}h", *samples)).decode())

        head = fields(
            Dossier=p.id, Opgenomen=t.isoformat(), Beoordeeld=w.later(t).isoformat(), Wagen=w.pick([102, 215])
        )
        spreads = {
            "PQ": (120, 220, 0, "ms"),
            "QRS": (70, 119, 0, "ms"),
            "QT": (340, 470, 0, "ms"),
            "As": (-30, 69, 0, "graden"),
        }
        sizes = fields(**{name: w.value(p, t, name, *spread) for name, spread in spreads.items()})
        return tag(
            "Ecg",
            tag("Kop", head),
            tag("Maten", sizes),
            tag("Golven", fields(Tempo=500, Netfilter=50), [lead(name) for name in ("I", "II", "aVF")]),
        )

    return {f"ecg{n}.xml": ecg(p, w.visits(1)[0]) for n, p in enumerate(w.patients(count=6))}


_MESES = ["enero", "febrero", "marzo", "abril", "mayo", "junio", "julio"]


@dialect()
def espirometria_pares(w):
    """One element holds a variable before and after a drug, beside its predicted value."""

    def row(p, t, name, unit, *spread):
        pair = {when: w.value(p, t, name, *spread, unit, when) for when in ("pre", "post")}
        return tag("fila", nombre=name, ud=unit, teor=w.number(*spread), **pair)

    def test(p, t):
        rows = [row(p, t, "FVC", "L", 2, 5, 2), row(p, t, "FEV1", "L", 1, 4, 2), row(p, t, "PEF", "L/min", 250, 600, 0)]
        air = tag("ambiente", temp=w.number(19, 25, 1), presion=w.number(940, 1020), hr=w.number(30, 60))
        return tag(
            "sesion",
            tag("tarjeta", p.id),
            tag(
                "dia",
                f"{t.day} de {_MESES[t.month - 1]} de {t.year}",
            ),
            air,
            rows,
            folio=w.serial(),
        )

    return {"espiro.xml": tag("sesiones", [test(p, t) for p in w.patients("BBBB{:08}") for t in w.visits(clock=False)])}


@dialect()
def messages_pipe(w):
    """Segments with numbered fields, as an interface engine writes them."""

    def message(p, t):
        person = tag(
            "PID",
            tag("PID.3", tag("CX.1", p.id)),
            tag("PID.5", tag("XPN.1", p.family)),
            tag("PID.7", f"{p.born:%Y%m%d}"),
            tag("PID.8", p.sex("F", "M")),
        )
        results = [
            tag(
                "SEG",
                fields(
                    F1=n,
                    F2="NM",
                    F3=f"{code}^{name}^L",
                    F5=w.value(p, t, code, *spread, unit),
                    F6=unit,
                    F7=f"{spread[0]}-{spread[1]}",
                    F11="F",
                    F14=f"{t:%Y%m%d%H%M%S}",
                    F16=w.pick([5120, 7733]),
                ),
            )
            for n, (code, name, unit, *spread) in enumerate(
                (
                    ("LIP", "Lipase", "U/L", 13, 60, 0),
                    ("AMM", "Ammonia", "umol/L", 11, 51, 0),
                    ("ZN", "Zinc", "ug/dL", 60, 130, 1),
                ),
                1,
            )
        ]
        return tag("MSG", tag("HDR", fields(H7=f"{w.later(t):%Y%m%d%H%M%S}", H10=w.serial())), person, results)

    return {"queue.xml": tag("QUEUE", [message(p, t) for p in w.patients() for t in w.visits()])}


@dialect()
def dialisis_peritoneal(w):
    """A header of totals in the file, exchanges under each day, and prescriptions beside what was measured."""

    def exchange(p, day, n):
        t = day + timedelta(hours=7 + 5 * n, minutes=w.random.randrange(50))
        return {
            "n": n + 1,
            "h": f"{t:%H:%M}",
            "volPrescritoMl": 2000,
            "drenadoMl": int(w.value(p, t, "d", 1900, 2600, 0, "Ml")),
            "permanenciaMin": int(w.value(p, t, "p", 200, 330, 0, "Min")),
            "bolsa": w.serial(),
        }

    people = [
        {
            "sip": p.id,
            "cama": None,
            "dias": [
                {"f": f"{day:%d/%m/%y}", "pesoSecoKg": 70.0, "cambios": [exchange(p, day, n) for n in range(3)]}
                for day in w.visits(clock=False)
            ],
        }
        for p in w.patients()
    ]
    return {"dp.json": as_json({"totalPacientes": len(people), "emitido": "01/09/25", "lista": people})}

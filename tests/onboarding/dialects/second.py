"""The second batch of model-written dialects, written after the rules had been fitted to the first."""

import base64
import struct
from datetime import UTC, datetime, timedelta, timezone

from onboarding.dialects.world import (
    STAFF,
    STREET,
    Markup,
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
def gdt_attributes(w):
    """Every value stands in an attribute V of an element that names it."""

    def v(name, text, **more):
        return tag(name, V=text, **more)

    def result(p, t, code, name, unit, low, high, digits):
        value = v("ErgWert", comma(w.value(p, t, code, low, high, digits, unit)), U=unit)
        return tag(
            "Erg", v("TestIdent", code, DN=name), value, v("NormText", f"{low} - {high}"), v("GOP", 32000 + len(name))
        )

    tests = [
        ("FERR", "Ferritin", "µg/l", 15, 300, 0),
        ("VITD", "25-OH-Vitamin D", "nmol/l", 30, 120, 1),
        ("FOL", "Folsäure", "ng/ml", 3, 17, 2),
    ]

    def report(p, t):
        person = tag(
            "Pat", v("Nr", p.id), v("Nachn", p.family), v("GebDat", f"{p.born:%d%m%Y}"), v("Geschl", p.sex("2", "1"))
        )
        times = [
            v("BerichtDat", f"{w.later(t) + timedelta(days=1):%d%m%Y}"),
            v("AbnDat", f"{t:%d%m%Y}"),
            v("AbnZeit", f"{t:%H%M}"),
        ]
        return tag("Bericht", v("AnfNr", w.serial()), person, times, [result(p, t, *test) for test in tests])

    return {"ldt.xml": tag("Paket", [report(p, t) for p in w.patients() for t in w.visits(2)])}


@dialect()
def ergometria_etapas(w):
    """Stages of an exercise test, each with a time since the start and a name."""

    def stage(p, t, n, name):
        at = t + timedelta(seconds=180 * n)
        values = {
            "fc": int(w.value(p, at, "fc", 60 + 25 * n, 85 + 25 * n, 0, "", name)),
            "pa": w.value(p, at, "s", 110, 190, 0, "", name) + "x" + w.value(p, at, "d", 60, 95, 0, "", name),
            "vo2": {"valor": float(w.value(p, at, "vo2", 4, 35, 2, "ml/kg/min", name)), "un": "ml/kg/min"},
        }
        return {"estagio": name, "ordem": n + 1, "segundosDesdeInicio": 180 * n, **values}

    zone = timezone(timedelta(hours=-3))
    tests = [
        {
            "codExame": w.serial(),
            "esteira": {"marca": "Trilha", "patrimonio": 7741},
            "cliente": {"matricula": p.id, "nomeCompleto": f"{p.given} {p.family}", "nascimento": f"{p.born:%d/%m/%Y}"},
            "laudadoEm": w.later(t).isoformat(),
            "iniciadoEm": t.isoformat(),
            "estagios": [stage(p, t, n, name) for n, name in enumerate(("Basal", "Bruce 1", "Bruce 2", "Recuperação"))],
        }
        for p in w.patients()
        for t in [w.visits(1)[0].replace(tzinfo=zone)]
    ]
    return {"testes.json": as_json(tests)}


@dialect()
def spreadsheet_serials(w):
    """A list saved with dates as day numbers, a unit column after each value, and targets beside the values."""
    rows = [
        ["Anticoagulation clinic"],
        [],
        ["Hosp No", "Pt", "Seen", "INR", "Target INR", "Weight", "Unit", "Creat", "Unit", "Next due", "Seen by"],
    ]
    for p in w.patients("RX{:06}"):
        for t in w.visits(clock=False):
            day, mass = (t - datetime(1899, 12, 30)).days, w.pick(["kg", "kg", "lb"])
            weight = w.value(p, t, "weight", 50, 99, 1, mass)
            values = [
                w.value(p, t, "inr", 1.5, 4, 1),
                w.pick([2.5, 3.0]),
                weight,
                mass,
                w.value(p, t, "creat", 55, 140, 0, "umol/L"),
                "umol/L",
            ]
            rows.append([p.id, f"{p.family.upper()} {p.given}", day, *values, day + 28, w.pick(["HB", "OF"])])
    return {"inr.csv": as_csv(rows)}


@dialect()
def groeicurve_paren(w):
    """Each variable is an element that holds its own dated values; the same child twice is a pair of sides."""

    def child(p):
        times = w.visits(4, clock=False)

        def course(name, unit, *spread):
            points = [
                tag("m", w.value(p, t, name, *spread, unit), d=f"{t:%d-%m-%Y}", door=w.pick([12, 47])) for t in times
            ]
            return tag(name, points, eenheid=unit)

        sight = [
            tag(
                "visus",
                fields(rechts=w.value(p, t, "v", 0.3, 1.2, 2, "", "r"), links=w.value(p, t, "v", 0.3, 1.2, 2, "", "l")),
                d=f"{t:%d-%m-%Y}",
            )
            for t in times[:2]
        ]
        courses = [
            course("lengte", "cm", 70, 120, 1),
            course("gewicht", "g", 8000, 24000, 0),
            course("schedelomtrek", "cm", 42, 53, 1),
        ]
        return tag("kind", tag("adres", STREET), courses, sight, bsn=p.id, gezinsnr=w.serial())

    return {"jgz.xml": tag("jgz", [child(p) for p in w.patients("{:09}", below=999_999_999)])}


@dialect()
def sommeil_signaux(w):
    """Channels with their own rates, float samples in base64, and indices as name and value."""

    def channel(p, name, rate, unit, level):
        samples = list(map(float, w.signal(p, name, rate, level, 3, 2)))
        data = base64.b64encode(struct.pack(f">{len(samples)}f", *samples)).decode()
        return {"nom": name, "echantillonnage": {"valeur": rate, "unite": "Hz"}, "unite": unit, "donnees": data}

    def night(p, t):
        indices = [("IAH", "/h", 2, 60, 1), ("Efficacité", "%", 60, 98, 0), ("Latence", "min", 3, 45, 1)]
        return {
            "idPatient": p.id,
            "extinctionLumiere": f"{t:%Y-%m-%d %H:%M}",
            "lu_le": f"{w.later(t):%Y-%m-%d %H:%M}",
            "chambre": w.pick([4, 6]),
            "indices": [
                {"intitule": name, "val": float(w.value(p, t, name, *spread, unit)), "unite": unit}
                for name, unit, *spread in indices
            ],
            "voies": [channel(p, "SpO2", 1, "%", 94), channel(p, "Flux", 32, "L/min", 0)],
        }

    return {f"nuit{n}.json": as_json(night(p, w.visits(1)[0])) for n, p in enumerate(w.patients(count=6))}


@dialect()
def ward_by_round(w):
    """Patients stand inside rounds, which hold the time; cancelled readings remain; people are listed apart."""
    people = w.patients()
    codes = [("T", 35.5, 39, 1), ("P", 50, 120, 0), ("RR", 10, 26, 0), ("NEWS", 0, 9, 0)]
    units = {"T": "Cel", "P": "/min", "RR": "/min", "NEWS": ""}

    def bed(n, p, t):
        good = [tag("o", c=code, v=w.value(p, t, code, *spread, units[code]), st="F") for code, *spread in codes]
        return tag("bed", good, ref=f"p{n}", no=n + 1)

    rounds = [
        tag("round", [bed(n, p, t) for n, p in enumerate(people)], at=f"{t:%Y%m%d%H%M}", lead=w.pick(STAFF))
        for t in w.visits(4)
    ]
    census = [
        tag("person", key=f"p{n}", hospNo=p.id, nm=f"{p.family}^{p.given}", yob=p.born.year)
        for n, p in enumerate(people)
    ]
    legend = [tag("def", c=code, uom=unit, text=f"{code} observation") for code, unit in units.items()]
    return {"ward.xml": tag("ward", tag("legend", legend), tag("census", census), rounds, name="7B")}


@dialect()
def office_rows(w):
    """A sheet saved as XML: cells are told apart by place, and the first row names them."""

    def row(*cells):
        return tag("Row", [tag("Cell", tag("Data", cell, Type="String")) for cell in cells])

    rows = [row("Fall-Nr", "Pat-ID", "Messzeitpunkt", "Kreatinin [mg/dl]", "Tacrolimus [ng/ml]", "Station")]
    for p in w.patients():
        case = w.serial()
        for t in w.visits():
            values = w.value(p, t, "k", 0.7, 3, 2, "mg/dl"), w.value(p, t, "t", 3, 15, 1, "ng/ml")
            rows.append(row(case, p.id, f"{t:%d.%m.%y %H:%M}", *values, w.pick([21, 34])))
    return {"liste.xml": tag("Workbook", tag("Worksheet", tag("Table", rows), Name="Tabelle1"))}


@dialect()
def dinamometria_hojas(w):
    """A workbook with a sheet for each kind of test, split dates, and three attempts in columns."""
    grip = [["Sujeto", "Día", "Mes", "Año", "Mano", "Fuerza máx. kg", "Evaluador"]]
    walk = [["Sujeto", "Fecha prueba", "Distancia m", "Borg", "SpO2 inicial %", "SpO2 final %", "Pasillo nº"]]
    for p in w.patients("S{:03}", below=999):
        for t in w.visits(clock=False):
            for hand in ("D", "I"):
                grip.append(
                    [
                        p.id,
                        t.day,
                        t.month,
                        t.year,
                        hand,
                        float(w.value(p, t, "f", 14, 48, 1, "kg", hand)),
                        w.pick([3, 8]),
                    ]
                )
            oxygen = [int(w.value(p, t, "o2", 85, 99, 0, "%", when)) for when in ("inicial", "final")]
            walk.append(
                [
                    p.id,
                    t,
                    int(w.value(p, t, "d", 200, 600, 0, "m")),
                    int(w.value(p, t, "borg", 0, 10, 0)),
                    *oxygen,
                    w.pick([1, 2]),
                ]
            )
    return {"pruebas.xlsx": as_xlsx(Prension=grip, Marcha=walk)}


@dialect()
def pump_parallel(w):
    """Parallel arrays of times and values, and a trace as pairs of offset and sample."""

    def person(p):
        times = [t.replace(tzinfo=UTC) for t in w.visits(5)]
        sugar = {
            "unit": "mmol/L",
            "times": [int(t.timestamp()) for t in times],
            "values": [float(w.value(p, t, "bg", 3, 15, 1, "mmol/L")) for t in times],
        }
        trace = [[40 * n, float(sample)] for n, sample in enumerate(w.signal(p, "ppg", 25, 0, 1, 3))]
        return {
            "account": {"participant": p.id, "email": f"{p.given}@example.org"},
            "glucose": sugar,
            "ppg": {"columns": ["t_ms", "amplitude"], "points": trace},
        }

    return {"sync.json": as_json({"data": [person(p) for p in w.patients("Z{:05}", below=99_999)]})}


_SIDE = [
    declare("Lat", "decimal", "Distal latency; unit: ms"),
    declare("Amp", "decimal", "Amplitude [mV]"),
    declare("Stim", "int", "Stimulator serial"),
]
_NERVES = [
    declare(name, children=[declare(side, children=_SIDE, optional=True) for side in ("Sin", "Dex")])
    for name in ("Medianus", "Ulnaris")
]
_IDS = """<xs:element name="Ident" maxOccurs="unbounded"><xs:complexType><xs:simpleContent>
<xs:extension base="xs:string"><xs:attribute name="system"/></xs:extension>
</xs:simpleContent></xs:complexType></xs:element>"""
_STUDY = declare(
    "Study", children=[_IDS, declare("Booked", "dateTime"), declare("Began", "dateTime"), *_NERVES], many=True
)


@dialect(xsd(declare("NCS", children=[_STUDY])))
def nerve_sides(w):
    """Nerve and side are nested names in Latin; identifiers are a list; the booking comes before the test."""

    def side(p, t, nerve, name):
        values = {
            key: w.value(p, t, key, *spread, f"{nerve}|{name}")
            for key, spread in (("Lat", (2, 6, 2, "ms")), ("Amp", (3, 14, 1, "mV")))
        }
        return tag(name, fields(**values, Stim=88012))

    def study(p, t):
        ids = [tag("Ident", w.serial(), system="accession"), tag("Ident", p.id, system="MRN")]
        nerves = [tag(nerve, [side(p, t, nerve, name) for name in ("Sin", "Dex")]) for nerve in ("Medianus", "Ulnaris")]
        return tag("Study", ids, fields(Booked=(t - timedelta(days=12)).isoformat(), Began=t.isoformat()), nerves)

    return {"ncs.xml": Markup(tag("NCS", [study(p, t) for p in w.patients() for t in w.visits(2)]))}


@dialect()
def long_with_riders(w):
    """A long list without telling headers for its variables, which repeats a weight and mixes in text results."""
    rows = [
        [
            "N° séjour",
            "IPP",
            "Né(e) le",
            "Prélevé le",
            "Poids (kg)",
            "Chapitre",
            "Dosage",
            "Rés.",
            "Antériorité",
            "Tube",
        ]
    ]
    tests = [
        ("Iono", "Na+ (mmol/L)", 132, 147, 0),
        ("Iono", "K+ (mmol/L)", 3, 5.5, 1),
        ("Hémato", "Plaquettes (G/L)", 150, 420, 0),
        ("Hémato", "TP (%)", 60, 100, 0),
    ]
    for p in w.patients("8{:06}"):
        for t in w.visits():
            head = [
                w.serial(),
                p.id,
                f"{p.born:%d/%m/%Y}",
                f"{t:%d/%m/%Y à %H:%M}",
                comma(w.value(p, t, "poids", 50, 99, 2, "kg")),
            ]
            for chapter, name, *spread in tests:
                value = w.value(p, t, name, *spread, name.split("(")[1][:-1])
                rows.append([*head, chapter, name, comma(value), comma(w.number(*spread)), w.pick([1, 2])])
            rows.append([*head, "Séro", "Ag HBs", "négatif", "", 3])
    return {"bio.csv": as_csv(rows, ";").encode("cp1252")}

"""The fourth batch of model-written dialects: everyday exports of departments, each with its own decoys."""

from datetime import timedelta

from onboarding.dialects.world import as_csv, as_json, as_xlsx, comma, declare, dialect, fields, tag, xsd


def measured(w, p, t, kinds, condition=""):
    return {name: w.value(p, t, name, *spread, unit, condition) for name, (unit, *spread) in kinds.items()}


@dialect()
def blutspende(w):
    """Donors, with a running count of donations and the number of a bag beside the values."""
    kinds = {"HbKapillar": ("", 11.5, 17, 1), "Blutdruck_oben": ("", 105, 160, 0), "Blutdruck_unten": ("", 60, 99, 0)}

    def donation(p, n, t):
        head = fields(Spendetag=f"{t:%d.%m.%Y}", Sperre_bis=f"{t + timedelta(days=56):%d.%m.%Y}", Konserve=w.serial())
        return tag("Spende", head, fields(**measured(w, p, t, kinds), Team=w.pick([14, 22])), Zaehler=n)

    donors = [
        tag(
            "Spender",
            [donation(p, n, t) for n, t in enumerate(w.visits(clock=False), 7)],
            Ausweis=p.id,
            Blutgruppe="A+",
        )
        for p in w.patients()
    ]
    return {"spenden.xml": tag("Termin", donors)}


@dialect()
def urodynamics(w):
    """Channels are columns of one block of text; the results have limits in attributes."""

    def study(p, t):
        columns = [w.signal(p, name, 10, 30, 8, 1) for name in ("Pves", "Pabd")]
        size = min(map(len, columns))
        w.series[-2:] = [(*row[:3], size, *row[4:]) for row in w.series[-2:]]
        lines = [tag("L", " ".join(pair)) for pair in zip(*columns, strict=False)]
        kinds = {"Qmax": ("ml/s", 5, 35, 1), "VoidedVolume": ("ml", 120, 600, 0), "Residual": ("ml", 0, 119, 0)}
        results = [
            tag(name, value, uom=kinds[name][0], min=kinds[name][1], max=kinds[name][2])
            for name, value in measured(w, p, t, kinds).items()
        ]
        block = tag("Block", lines, channels="Pves Pabd", dt="0.1")
        return tag("Uds", tag("Catheter", 7, uom="Fr"), results, block, unitNo=p.id, when=f"{t:%Y-%m-%d %H:%M}")

    return {"uds.xml": tag("Archive", [study(p, w.visits(1)[0]) for p in w.patients()])}


@dialect()
def telesuivi(w):
    """A home monitoring service: a value is an object with a type, and pressure has two members."""

    def readings(p, t):
        base = {
            "horodate": t.isoformat(),
            "recuA": w.later(t).isoformat(),
            "source": "bluetooth",
            "qualite": int(w.number(60, 100)),
        }
        pressure = {
            "sys": int(w.value(p, t, "sys", 105, 170, 0, "mmHg")),
            "dia": int(w.value(p, t, "dia", 55, 99, 0, "mmHg")),
        }
        return [
            base | {"type": "tension", **pressure, "unite": "mmHg"},
            base | {"type": "poids", "valeur": float(w.value(p, t, "poids", 50, 99, 1, "kg")), "unite": "kg"},
            base | {"type": "temperature", "valeur": float(w.value(p, t, "temp", 35, 39, 1, "°C")), "unite": "°C"},
        ]

    people = [
        {
            "ref": p.id,
            "seuils": {"poidsMax": 95, "sysMax": 160},
            "releves": [each for t in w.visits() for each in readings(p, t)],
        }
        for p in w.patients("TS-{:05}", below=99_999)
    ]
    return {"export.json": as_json({"suivis": people})}


@dialect()
def pivot_por_fecha(w):
    """A cumulative report: a row for each variable, with the same variables under each request."""
    kinds = {"Leucocitos": ("10^3/µL", 3, 14, 2), "VSG": ("mm/h", 2, 60, 0), "Fibrinógeno": ("mg/dL", 180, 600, 0)}
    rows = [
        [
            "Petición",
            "CIP",
            "F.Registro",
            "F.Extracción",
            "H.Extracción",
            "Cód.",
            "Técnica",
            "Resultado",
            "Uds.",
            "V.Ref.",
            "Resultado previo",
            "Fac.",
        ]
    ]
    for p in w.patients("CA{:010}"):
        for t in w.visits():
            head = [w.serial(), p.id, f"{t - timedelta(days=3):%d/%m/%Y}", f"{t:%d/%m/%Y}", f"{t:%H.%M}"]
            for n, (name, value) in enumerate(measured(w, p, t, kinds).items()):
                unit, low, high, digits = kinds[name]
                rows.append(
                    [
                        *head,
                        1200 + 7 * n,
                        name,
                        comma(value) + w.pick(["", "", " *"]),
                        unit,
                        f"[{low} - {high}]",
                        comma(w.number(low, high, digits)),
                        w.pick([318, 442]),
                    ]
                )
    return {"acumulado.csv": as_csv(rows, "|")}


@dialect()
def fysio_rom(w):
    """Joint, side and whether a movement was active are all attributes."""

    def session(p, t):
        angles = [
            tag(
                "hoek",
                beweging=move,
                zijde=side,
                wijze=way,
                graden=w.value(p, t, move, low, high, 0, "graden", f"{side}|{way}"),
            )
            for move, low, high in (("flexie", 90, 150), ("abductie", 20, 60))
            for side in ("L", "R")
            for way in ("actief", "passief")
        ]
        return tag(
            "zitting", angles, dag=f"{t:%Y%m%d}", prestatiecode=1000, gedeclareerd=f"{t + timedelta(days=9):%Y%m%d}"
        )

    return {
        "epd.xml": tag(
            "praktijk",
            [
                tag("traject", [session(p, t) for t in w.visits(2, clock=False)], relatienr=p.id, trajectnr=w.serial())
                for p in w.patients()
            ],
        )
    }


@dialect()
def prenatal_planilha(w):
    """A sheet with weeks of gestation, a due date, and markers of its own for no value."""
    rows = [
        [
            "Cartão SUS",
            "Gestante",
            "DUM",
            "DPP",
            "Atendimento",
            "AU (cm)",
            "BCF (bpm)",
            "Peso (Kg)",
            "Microárea",
            "CNES",
        ]
    ]
    kinds = {"au": ("cm", 12, 38, 0), "bcf": ("bpm", 120, 160, 0), "peso": ("Kg", 50, 95, 1)}
    for p in w.patients("7000{:011}"):
        times = w.visits(4, clock=False)
        start = times[0] - timedelta(days=70)
        for t in times:
            values = [
                float(w.value(p, t, name, *spread, unit)) if w.chance(0.85) else "s/r"
                for name, (unit, *spread) in kinds.items()
            ]
            rows.append(
                [p.id, f"{p.given} {p.family}", start, start + timedelta(days=280), t, *values, p.born.day, 2077469]
            )
    return {"prenatal.xlsx": as_xlsx(Plan1=rows)}


_VENT = [
    declare("Tm", "int", "Seconds from ConnectTime"),
    declare("PIP", "decimal", "Peak inspiratory pressure, cmH2O"),
    declare("Cdyn", "decimal", "Dynamic compliance measured in mL/cmH2O; -1 if unavailable"),
    declare("AlmCnt", "int", "Alarm code"),
]
_CASE = [
    declare("EMPI"),
    declare("CSN", "long"),
    declare("ConnectTime", "dateTime"),
    declare("Snap", children=_VENT, many=True),
]


@dialect(xsd(declare("VentLog", children=[declare("Case", children=_CASE, many=True)])))
def ventilator_log(w):
    """Units at the end of the documentation, and seconds since connection under a short name."""

    def snap(p, start, seconds):
        t = start + timedelta(seconds=seconds)
        compliance = w.value(p, t, "c", 40, 80, 1, "mL/cmH2O") if w.chance(0.8) else -1
        return tag(
            "Snap",
            fields(
                Tm=seconds, PIP=w.value(p, t, "p", 14, 35, 1, "cmH2O"), Cdyn=compliance, AlmCnt=w.pick([0, 0, 12, 40])
            ),
        )

    def case(p, t):
        snaps = [snap(p, t, seconds) for seconds in sorted(w.random.sample(range(60, 9000), 4))]
        return tag("Case", fields(EMPI=p.id, CSN=w.serial() * 1000 + 17, ConnectTime=t.isoformat()), snaps)

    return {"vent.xml": tag("VentLog", [case(p, t) for p in w.patients("E{:07}") for t in w.visits(w.pick([1, 1, 2]))])}


@dialect()
def orthostase_zeilen(w):
    """One file for each patient, whose number stands only in a header; results are nested under a position."""

    def file(p, t):
        kinds = {"Herzfrequenz": ("1/min", 55, 120, 0), "Schlagvolumen": ("ml", 40, 110, 1)}
        phases = {
            name: [
                {"bez": key, "mw": float(value), "sd": None, "einheit": kinds[key][0]}
                for key, value in measured(w, p, t, kinds, name).items()
            ]
            for name in ("Ruhe", "Kippung", "Nachphase")
        }
        head = {"software": "TFM 2.3", "lizenz": 40417, "kennziffer": p.id, "untersuchtAm": f"{t:%d.%m.%Y, %H:%M} Uhr"}
        return as_json({"kopf": head, "kippwinkelGrad": 70, "phasen": phases})

    return {f"{p.id}.json": file(p, w.visits(1)[0] + timedelta(days=0)) for p in w.patients(count=7)}


@dialect()
def catalogue_by_idref(w):
    """Samples refer to people and results to samples and to methods, all by ids of one kind."""
    people, samples, results = [], [], []
    kinds = {"Cortisol": ("nmol/L", 100, 700, 0), "ACTH": ("pmol/L", 1, 14, 1)}
    methods = [
        tag("assay", id=f"n{n}", title=name, reportedIn=kinds[name][0], cv="4.5") for n, name in enumerate(kinds)
    ]
    for p in w.patients():
        people.append(tag("individual", tag("localId", p.id), tag("dateOfBirth", p.born), id=(key := f"n{w.serial()}")))
        for t in w.visits():
            samples.append(
                tag("tube", id=(tube := f"n{w.serial()}"), of=key, bled=t.isoformat(), frozen=w.later(t).isoformat())
            )
            for n, value in enumerate(measured(w, p, t, kinds).values()):
                results.append(
                    tag(
                        "determination",
                        tag("conc", value),
                        tag("run", w.later(t).isoformat()),
                        on=tube,
                        using=f"n{n}",
                        well=w.random.randrange(1, 97),
                    )
                )
    return {"bank.xml": tag("biobank", methods, people, samples, results)}

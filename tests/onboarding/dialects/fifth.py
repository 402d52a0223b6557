"""The fifth batch of model-written dialects: common shapes that the earlier batches lacked."""

import base64
import struct
from datetime import timedelta

from onboarding.dialects.world import as_csv, as_json, comma, dialect, fields, tag


@dialect()
def pharmacocinetique(w):
    """Hours after a dose, and a value that is called a concentration."""

    def patient(p):
        start = w.visits(1)[0]
        draws = [
            tag(
                "Prelevement",
                [
                    tag(
                        "Dosage",
                        tag("Molecule", n),
                        tag("Concentration", comma(w.value(p, start + timedelta(hours=h), n, low, high, 2, u))),
                        tag("Unite", u),
                        tag("LQ", "0,05"),
                    )
                    for n, u, low, high in (("Vancomycine", "mg/L", 5, 40), ("Amikacine", "mg/L", 1, 60))
                ],
                heuresApresDose=comma(str(h)),
                numTube=w.serial(),
            )
            for h in (0.5, 2, 6)
        ]
        return tag(
            "Sujet",
            tag("NumSujet", p.id),
            tag("Administration", fields(DateHeure=f"{start:%d/%m/%Y %H:%M}", NumLot=w.serial())),
            draws,
        )

    return {"a.xml": tag("Etude", [patient(p) for p in w.patients("{:04}", below=9999)])}


@dialect()
def glucose_sensor(w):
    """Samples with a word beside each, a period in minutes, and values named by their unit."""

    def patient(p):
        t = w.visits(1)[0]
        s = w.signal(p, "g", 1 / 300, 120, 30)
        return {
            "member": {"memberNumber": p.id, "first": p.given},
            "sensor": {
                "serial": str(w.serial()),
                "startedAt": t.isoformat() + "Z",
                "intervalMinutes": 5,
                "unit": "mg/dL",
                "readings": [{"i": n, "sgv": int(x), "trend": w.pick(["Flat", "Up"])} for n, x in enumerate(s)],
            },
            "fingersticks": [
                {
                    "at": x.isoformat() + "Z",
                    "mgdl": int(w.value(p, x, "f", 70, 250, 0, "mgdl")),
                    "strip": w.pick([8812, 9921]),
                }
                for x in w.visits(4)
            ],
        }

    return {"a.json": as_json([patient(p) for p in w.patients()])}


@dialect()
def studie_prae_post(w):
    """Before and after are the first words of the columns."""
    rows = [
        [
            "Studien-Nr",
            "Zentrum",
            "Visite",
            "Visitendatum",
            "prä_Laktat_mmol_l",
            "post_Laktat_mmol_l",
            "prä_HF",
            "post_HF",
            "Größe_cm",
            "Prüfarzt-Nr",
        ]
    ]
    for p in w.patients("03-{:03}", below=999):
        for n, t in enumerate(w.visits(clock=False), 1):
            rows.append(
                [
                    p.id,
                    3,
                    f"V{n}",
                    f"{t:%d.%m.%Y}",
                    *[comma(w.value(p, t, "l", 0.5, 9, 1, "mmol_l", c)) for c in ("a", "b")],
                    *[w.value(p, t, "h", 55, 149, 0, "", c) for c in ("a", "b")],
                    w.value(p, t, "g", 150, 199, 0, "cm"),
                    w.pick([12, 15]),
                ]
            )
    return {"a.csv": as_csv(rows, ";")}


@dialect()
def aanvraag_monster(w):
    """The request, the specimen and the previous result each have a date."""

    def result(p, t, c, n, u, low, high):
        b = w.chance(0.15)
        return tag(
            "uitslag",
            fields(
                code=c,
                naam=n,
                teken="<" if b else None,
                getal=low if b else w.value(p, t, c, low, high, 1, u),
                eenheid=u,
            ),
            tag("referentie", laag=low, hoog=high),
            tag("vorige", w.number(low, high, 1), datum=f"{t - timedelta(days=40):%d-%m-%Y}"),
        )

    return {
        "a.xml": tag(
            "lab",
            [
                tag(
                    "aanvraag",
                    tag("patient", tag("nummer", p.id), tag("huisarts", tag("nummer", w.pick([10023, 10877])))),
                    tag(
                        "monster",
                        fields(nummer=w.serial(), datum=f"{t:%d-%m-%Y}", tijd=f"{t:%H:%M}", materiaal="serum"),
                    ),
                    [
                        result(p, t, *a)
                        for a in (("B12", "Vitamine B12", "pmol/l", 150, 600), ("TRF", "Transferrine", "g/l", 2, 4))
                    ],
                    datum=f"{t - timedelta(days=2):%d-%m-%Y}",
                )
                for p in w.patients()
                for t in w.visits()
            ],
        )
    }


@dialect()
def emg_tarefas(w):
    """Each channel has a value beside its samples."""

    def channel(p, t, n, c):
        s = list(map(int, w.signal(p, n, 2000, 0, 300, 0, c)))
        return tag(
            "Canal",
            tag("Musculo", n),
            tag("Rms", w.value(p, t, "rms", 20, 400, 1, "µV", n + c), unidade="µV"),
            tag("Amostras", base64.b64encode(struct.pack(f"<{len(s)}h", *s)).decode(), bytesPorAmostra=2, ganho=1000),
        )

    def session(p):
        t = w.visits(1)[0]
        return tag(
            "Sessao",
            tag("Aquisicao", taxa="2 kHz", inicio=t.isoformat()),
            [
                tag("Tarefa", [channel(p, t, n, c) for n in ("Biceps", "Triceps")], nome=c)
                for c in ("isometrica", "dinamica")
            ],
            voluntario=p.id,
        )

    return {"a.xml": tag("Emg", [session(p) for p in w.patients("V{:04}", below=9999)])}


@dialect()
def questionnaire_scales(w):
    """Scores of subscales, beside the most that each can be."""
    rows = [
        [
            "respondent",
            "submitted",
            "completed_on",
            "instrument",
            "subscale",
            "raw_score",
            "max_score",
            "n_items",
            "form_version",
        ]
    ]
    for p in w.patients("R{:05}", below=99999):
        for t in w.visits(clock=False):
            for i, s, m in (("KOOS", "Pain", 100), ("KOOS", "Function", 100), ("HADS", "Anxiety", 21)):
                rows.append([p.id, w.later(t).isoformat(), t.date(), i, s, w.value(p, t, s, 0, m, 0), m, m // 5, 2])
    return {"a.tsv": as_csv(rows, "\t")}


@dialect()
def vascular_sides(w):
    """A side stands between a variable and its parts, or below it."""

    def v(p, t):
        return {
            "encounter": {
                "id": w.serial(),
                "period": {"start": t.isoformat(), "end": w.later(t).isoformat()},
                "room": w.pick([201, 305]),
            },
            "bloodPressure": {
                a: {
                    "systolic": int(w.value(p, t, "s", 100, 170, 0, "mmHg", a)),
                    "diastolic": int(w.value(p, t, "d", 50, 99, 0, "mmHg", a)),
                    "unit": "mmHg",
                }
                for a in ("leftArm", "rightArm")
            },
            "ankleBrachialIndex": {a: float(w.value(p, t, "abi", 0.5, 1.3, 2, "", a)) for a in ("left", "right")},
            "weight": w.value(p, t, "w", 50, 99, 1, "kg") + " kg",
        }

    return {
        "a.json": as_json(
            {
                "patients": [
                    {
                        "id": p.id,
                        "name": {"given": [p.given], "family": p.family},
                        "visits": [v(p, t) for t in w.visits()],
                    }
                    for p in w.patients()
                ]
            }
        )
    }

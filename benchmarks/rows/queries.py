"""Clinical queries on an open store, against Virtuoso, maplib and Oxigraph on their minimal graph."""

import re
from pathlib import Path
from statistics import geometric_mean

from benchmarks import engines
from benchmarks.answers import difference
from benchmarks.bench import Bench
from benchmarks.engines import Answer
from benchmarks.naming import rename_nodes
from benchmarks.processes import Failed
from benchmarks.report import Section, number
from benchmarks.vocabulary import kddsem_query, peer_query

PEERS = ("Virtuoso", "maplib", "Oxigraph")
Answers = dict[str, dict[str, Answer]]


def _templates(paths: list[Path]) -> dict[str, str]:
    files = [file for path in paths for file in (sorted(path.glob("*.rq")) if path.is_dir() else [path])]
    if not files or not all(file.is_file() for file in files):
        raise Failed("--queries must name .rq files, or folders that hold some.")
    return {file.stem: file.read_text() for file in files}


def _shown(answer: Answer) -> str:
    if "error" in answer:
        return "error"
    return (">" if "stopped" in answer else "") + number(answer["seconds"] * 1000)


def _print_table(own: dict[str, Answer], peers: Answers) -> None:
    print(f"  {'median milliseconds':<32}" + "".join(f"{head:>11}" for head in ("rows", "first run", "kddsem", *peers)))
    for name, answer in own.items():
        cells = [f"{len(answer['rows']):,}", number(answer["first"] * 1000)] if "rows" in answer else ["", ""]
        cells += [_shown(answer), *(_shown(answers[name]) for answers in peers.values())]
        print(f"  {name:<32}" + "".join(f"{cell:>11}" for cell in cells))


def _check(section: Section, templates: dict[str, str], own: dict[str, Answer], peers: Answers) -> None:
    confirmed = set()
    for peer, answers in peers.items():
        agreed = 0
        for name, answer in answers.items():
            if "error" in answer:
                section.note(f"{peer} cannot run {name}: {answer['error']}")
            elif "rows" in answer and "rows" in own[name]:
                ordered = bool(re.search(r"ORDER\s+BY[^}]*$", templates[name], re.IGNORECASE))
                if found := difference(own[name]["rows"], answer["rows"], ordered=ordered):
                    section.check(f"kddsem and {peer} on {name}", found)
                else:
                    agreed += 1
                    confirmed.add(name)
        if agreed:
            section.check(f"kddsem and {peer} on {agreed} of {len(answers)} queries", None)
    for name, answer in own.items():
        if "rows" not in answer:
            section.fail(f"kddsem did not answer {name}: {answer.get('error', 'it ran out of time')}")
        elif name not in confirmed:
            section.fail(f"No peer confirms kddsem's answer to {name}.")


def _set_targets(section: Section, own: dict[str, Answer], peers: Answers) -> None:
    """A peer that was stopped counts as taking the limit, and one whose answer differs keeps its time."""
    if not all("rows" in answer for answer in own.values()):
        return
    for label, rivals, bound in (("better of Virtuoso and maplib", PEERS[:2], 2), ("Oxigraph", PEERS[2:], 100)):
        if not all(rival in peers for rival in rivals):
            continue
        ratios = {}
        for name, answer in own.items():
            if times := [peers[rival][name]["seconds"] for rival in rivals if "seconds" in peers[rival][name]]:
                ratios[name] = min(times) / answer["seconds"]
        if not ratios:
            continue
        section.details[f"{label} / kddsem"] = ratios
        section.target(
            f"{label} / kddsem, geometric mean of {len(ratios)}", geometric_mean(ratios.values()), ">=", bound, "x"
        )
        behind = sorted((name for name in ratios if ratios[name] < 1), key=ratios.__getitem__)
        if behind:
            section.note(f"Slower than {label}: " + ", ".join(f"{name} ({ratios[name]:.2g} x)" for name in behind))
        if label == "Oxigraph":
            slow = sum(own[name]["seconds"] > 0.05 for name in behind)
            section.target("queries over 50 ms that are slower than on Oxigraph", slow, "<=", 0, "")


def run(bench: Bench, section: Section) -> None:
    templates, patients = _templates(bench.options.queries), bench.options.patients
    try:
        texts = {name: kddsem_query(template) for name, template in templates.items()}
    except (KeyError, ValueError) as error:
        raise Failed(f"A query has a placeholder that vocabulary.py lacks: {error}") from None
    own = engines.ask(bench, "kddsem", texts)
    rename_nodes(bench, patients, [row for answer in own.values() for row in answer.get("rows", ())])
    peers: Answers = {}
    for peer in PEERS:
        try:
            peers[peer] = engines.ask(bench, peer, {name: peer_query(text) for name, text in templates.items()})
        except Failed as failure:
            section.fail(failure)
    section.note(f"{patients:,} patients. kddsem's first run includes parsing and translating the query.")
    _print_table(own, peers)
    _check(section, templates, own, peers)
    _set_targets(section, own, peers)
    section.details["answers"] = {
        engine: {name: answer | {"rows": len(answer.get("rows", ()))} for name, answer in answers.items()}
        for engine, answers in {"kddsem": own, **peers}.items()
    }
    _, fallbacks = bench.drive(None, "query_routes", engines.job(bench, texts))
    section.note(f"kddsem runs {len(texts) - len(fallbacks)} of {len(texts)} as SQL.")
    for name, reason in fallbacks.items():
        section.note(f"{name} runs on pyoxigraph: {reason}")

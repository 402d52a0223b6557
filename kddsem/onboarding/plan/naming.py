"""Settles what each datum is called: by a field beside it, or by its own name and those of the elements around it."""

import re
from collections import Counter, defaultdict

from kddsem.mapping.domain.paths import NAME, Step
from kddsem.mapping.domain.spec import CODED
from kddsem.onboarding import hints, name_facts, structure_facts, value_facts
from kddsem.onboarding.plan.choices import Choice, Plan
from kddsem.onboarding.profile import Node, one_to_one

_NAMED, _MEASURED = 60, 80


def _is_nameless(node: Node) -> bool:
    return node.has("Generic", "Aspect", "Samples")


def _namer(node: Node) -> Node:
    """The field, or the nearest element around it, whose name says something."""
    telling = (
        each
        for each in node.lineage[:-1]
        if not (each.has("Generic", "Aspect", "Wording") or each.step.name == "*" or (each.run and each is not node))
    )
    return next(telling, node)


def _code_for(plan: Plan, datum: Node, candidates: list[Choice]) -> Choice | None:
    records = plan.joined(datum)
    namer = _namer(datum)
    near = [
        choice
        for choice in candidates
        if choice.node is not datum and plan.record_of(choice.node) in records
        if choice.node.record not in datum.lineage or structure_facts.reaches(choice.node, datum)
    ]
    own_name = namer.has("word:quantity") or (
        not namer.is_record and not datum.has("Samples") and not namer.has("word:variable")
    )
    if own_name:
        near = [
            choice
            for choice in near
            if choice.merit >= _MEASURED
            or (namer in choice.node.lineage and choice.merit >= _NAMED and not namer.has("word:quantity"))
        ]
        near = [
            choice
            for choice in near
            if namer in choice.node.lineage or namer.is_record or len(namer.lineage) < len(datum.record.lineage)
        ]

    def strength(choice: Choice) -> tuple[int, int]:
        inner = plan.record_of(choice.node) is records[0] or choice.node.record.has("Catalogue")
        return choice.merit + 25 * inner - 40 * (not choice.node.values) - 30 * choice.node.has("Optional"), len(
            choice.node.lineage
        )

    return max(near, key=strength, default=None)


def _settle_twins(plan: Plan, winner: Choice, candidates: list[Choice]) -> list[Choice]:
    """Of fields that say the same, the shortest is the code, a LOINC code a coding, and the longest the label."""
    base = winner.node.record
    twins = [winner] + [
        choice
        for choice in candidates
        if choice is not winner
        and choice.node.element is winner.node.element
        or choice is not winner
        and choice.node.record is base
        if one_to_one(winner.node.column(base), choice.node.column(base))
        and (len(winner.node.distinct) > 1 or choice.merit >= _NAMED)
    ]

    def length(choice: Choice) -> float:
        return sum(map(len, choice.node.distinct)) / max(1, len(choice.node.distinct))

    code = min(
        twins,
        key=lambda each: (
            each.node.has("Optional"),
            not each.node.has("Loinc"),
            each.node.has("Integers"),
            not each.node.has("word:code"),
            length(each),
        ),
    )
    rest = [choice for choice in twins if choice is not code]
    label = max((each for each in rest if not each.node.has("Loinc", "Integers")), key=length, default=None)
    for choice in rest:
        if choice is label:
            choice.become("label", f"it says what {code.node.label} says, in words")
        elif choice.node.has("Loinc"):
            choice.become("coding", choice.reason)
        else:
            choice.become("ignore", f"it says what {code.node.label} says")
    code.doubtful = winner.doubtful
    for choice in twins:
        if choice.node.has("Loinc") and choice.role in ("code", "coding"):
            choice.options["system"] = "loinc"
        elif choice is code and hints.says(choice.node.label, "code") and "snomed" in hints.fold(choice.node.label):
            choice.options["system"] = "sct"
    return [code, *rest]


def _bake_catalogue(plan: Plan, code: Choice) -> Node:
    """A list of variables in another file cannot be looked at while mapping, so the domain holds what it says."""
    record = code.node.record
    reference = next(
        (
            each
            for each in plan.having("reference")
            if each.node.target and each.node.target.record is record and plan.is_apart(each.node)
        ),
        None,
    )
    if reference is None or reference.node.target is None:
        return code.node
    keys = reference.node.target.column(record)
    for role in ("code", "label", "unit"):
        for choice in plan.having(role):
            if choice.node.record is record:
                for key, text in zip(keys, choice.node.column(record), strict=True):
                    if text:
                        plan.codes.setdefault(key, {})["unit" if role == "unit" else "label"] = text
    for node in record.own_fields():
        plan.choices[node].become("ignore", "the list of variables is copied under `codes`")
    reference.become("code", "it refers to the list of variables")
    return reference.node


def choose_codes(plan: Plan) -> None:
    candidates = plan.having("code")
    settled: dict[Choice, Node] = {}
    for datum in [choice.node for choice in plan.having("value", "series") if _is_nameless(choice.node)]:
        if winner := _code_for(plan, datum, candidates):
            if winner not in settled:
                code, *rest = _settle_twins(plan, winner, [each for each in candidates if each not in settled])
                settled |= dict.fromkeys([code, *rest], _bake_catalogue(plan, code))
            plan.coded[datum] = settled[winner]
    for choice in candidates:
        if choice not in settled and choice.role == "code":
            choice.fall_back("identifier")
    named = {datum.element: code for datum, code in plan.coded.items() if plan.role(datum) == "value"}
    for node, choice in plan.choices.items():
        answers = node.has("Generic") or hints.only(node.words, "wording", "value")
        if (
            node.element in named
            and answers
            and choice.role in ("category", "condition")
            and not node.has("Circumstances")
        ):
            choice.become("category", "it is a result in words")
            plan.coded[node] = named[node.element]


def _shape(node: Node, holders: set[Node]) -> frozenset[str]:
    """The names of the data under an element, unless they say nothing."""
    return frozenset(
        str(child.step)
        for child in node.children
        if child.owners
        and child in holders
        and (child.children or child.is_record or not child.has("Generic", "Aspect"))
    )


def _element_conditions(plan: Plan) -> set[Node]:
    """Elements whose names are circumstances: by their words, or because their siblings hold the same variables."""
    holders, found = plan.holders("value", "series"), set()
    for parent in plan.top.walk():
        siblings = [
            child
            for child in parent.children
            if child in holders and child.children and not child.is_field and len(child.lineage) > 2
        ]
        shapes = {child: _shape(child, holders) for child in siblings}
        for child in siblings if len(siblings) > 1 else ():
            worded = value_facts.is_circumstance(child.named[0])
            least = 0.25 if worded else 0.6
            twin = any(
                len(shapes[child] & shapes[other]) > least * len(shapes[child] | shapes[other])
                and (worded or not set(child.owners).isdisjoint(other.owners))
                for other in siblings[:40]
                if other is not child
            )
            coded = any(child in datum.lineage for datum in plan.coded) or all(
                each.has("Generic", "Samples") for each in child.children if each in holders
            )
            table = any(child in choice.node.lineage for choice in plan.having("identifier", "reference"))
            if (
                not table
                and child.step.name != "*"
                and (
                    worded
                    and (twin or child.has("Aspect") or coded and not child.has("word:quantity"))
                    or (twin and not coded and not child.has("word:quantity"))
                )
            ):
                found.add(child)
                node = child.add(Step(NAME))
                reason = "its name is that of a circumstance" if worded else "its siblings hold the same variables"
                plan.choices[node] = Choice(node, "condition", reason, doubtful=not worded and bool(child.owners))
    return found


def _split_name(node: Node) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words of a name that give its variable, and those that give a circumstance."""
    parts = node.words
    places = set(hints.covered(parts).get("circumstances", ())) | {
        n for n, part in enumerate(parts) if part in ("l", "r") and len(parts) > 1
    }
    if places:
        places |= {n for n in hints.covered(parts).get("circumstance", ()) if {n - 1, n + 1} & places}
    return tuple(p for n, p in enumerate(parts) if n not in places), tuple(
        p for n, p in enumerate(parts) if n in places
    )


def _code(name: str) -> str:
    return re.sub(r"[^\w.%+-]+", "_", name).strip("_") or "value"


def _own_code(plan: Plan, choice: Choice, conditions: set[Node], stems: Counter[tuple[Node, tuple[str, ...]]]) -> str:
    node = choice.node
    namer = next(
        (each for each in _namer(node).lineage[:-1] if each not in conditions and not each.has("Generic")), node
    )
    if node.has("Generic") and len(namer.lineage) < len(node.record.lineage) and not namer.has("word:quantity"):
        namer = node if node.is_record else node.up
    stem, circumstance = _split_name(namer)
    name = namer.named[0]
    if circumstance and stem and stems[namer.up, stem] > 1 and choice.role != "category":
        choice.options["condition"], name = "_".join(circumstance), "_".join(stem)
    elif plan.format == "table":
        name = "_".join(hints.words(name)) if namer.named[1] else namer.step.name
    for each in node.lineage[: node.lineage.index(namer)]:
        if each.has("Aspect") and each not in conditions:
            if hints.says(each.label, "circumstances", "trial"):
                choice.options["condition"] = each.named[0]
            else:
                name += "_" + each.named[0]
    return _code(name)


def _name_coded(plan: Plan, choice: Choice, rivals: list[Node]) -> None:
    """Tell apart the values that share one code field."""
    node = choice.node
    if node.has("Aspect") and hints.says(node.label, "circumstances", "trial"):
        choice.options["condition"] = node.named[0]
    elif len(rivals) > 1 and (node is not rivals[0] or not node.has("Generic")) and node.element is rivals[0].element:
        if sum(bool(a and b) for a, b in zip(node.texts, rivals[0].column(node), strict=True)) or not node.has(
            "Generic"
        ):
            choice.options["suffix"] = _code(node.named[0])


def name_data(plan: Plan) -> None:
    conditions = _element_conditions(plan)
    data = plan.having("value", "series", "category")
    namers = {_namer(choice.node) for choice in data if choice.role != "category"}
    stems = Counter((namer.up, _split_name(namer)[0]) for namer in namers if _split_name(namer)[1])
    codes = {choice: _own_code(plan, choice, conditions, stems) for choice in data if choice.node not in plan.coded}
    places = defaultdict(set)
    for choice, code in codes.items():
        around = tuple(each for each in _namer(choice.node).lineage[1:-1] if each not in conditions)
        places[code, choice.role, len(around) and around[0].record].add(around)
    under_code = {each.node.record for each in plan.having("code")}
    for choice, code in codes.items():
        node, namer = choice.node, _namer(choice.node)
        around = tuple(each for each in namer.lineage[1:-1] if each not in conditions)
        if around and len({way[0].step for way in places[code, choice.role, around[0].record]}) > 1:
            code = f"{_code(around[0].named[0])}.{code}"
        if code != node.step.title or under_code.intersection(plan.joined(node)):
            choice.options = {"code": code, **choice.options}
        described = re.split(r"[.;:(\[]", namer.documentation)[0].strip()
        label = (
            described
            if 0 < len(described) <= 50 and len(namer.label) <= 7 and not _is_nameless(node)
            else namer.named[0]
            if "condition" not in choice.options
            else ""
        )
        if (
            label
            and hints.words(label) != hints.words(code)[-len(hints.words(label)) :]
            and _code(namer.named[0]).lower() in code.lower() + namer.step.name
        ):
            choice.options["label"] = label
    for choice in data:
        if choice.node in plan.coded and choice.role != "category":
            rivals = [
                each.node
                for each in data
                if each.role == choice.role and each.node.element is choice.node.element and each.node in plan.coded
            ]
            _name_coded(plan, choice, sorted(rivals, key=lambda each: not each.has("Generic")))
    _label_findings(plan)


def _label_findings(plan: Plan) -> None:
    """Where an element gives a diagnosis or a drug both as a code and in words, the words are its label."""
    by_element = defaultdict(list)
    for choice in plan.having(*CODED):
        by_element[choice.node.up, choice.role].append(choice)
        if choice.node.has("Icd") and hints.says(f"{choice.node.up.label} {choice.node.label}", "icd"):
            choice.options["system"] = "icd10"
    for found in by_element.values():
        coded = [choice for choice in found if choice.node.has("KeyLike") and choice.node.values]
        worded = [
            choice for choice in found if choice not in coded and choice.node.has("word:name") and choice.node.values
        ]
        if coded and worded and plan.record_of(coded[0].node) is plan.record_of(worded[0].node):
            worded[0].become("label", f"it says what {coded[0].node.label} says, in words")
            worded[0].options["of"] = [coded[0].node]

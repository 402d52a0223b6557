"""Decides which records are one person. The result depends on the records alone, never on their order."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from kddsem.model.keys import keyed
from kddsem.model.systems import UUID, Systems

_UUID = re.compile(rf"(?:urn:uuid:)?\{{?({UUID})\}}?", re.IGNORECASE)


@dataclass(slots=True, eq=False)
class Person:
    """One record of a person, as one version of one file gave it."""

    id: int
    file: int
    path: str
    version: int
    site: str
    site_declared: bool
    bundle: int | None
    line: int | None
    keys: str | None
    birth_date: str | None
    death_date: str | None
    sex: str | None
    names: list[int]
    identifiers: list[dict[str, Any]]
    details: list[dict[str, str]]


@dataclass
class Register:
    id: int
    people: list[Person]
    aliases: set[int]
    #: Each (issuer, value), with the reason why it links nobody if its holders clash.
    identifiers: dict[tuple[str | None, str], str | None]

    @property
    def demographics(self) -> tuple[str | None, ...]:
        """Birth date, death date and sex. The newest version of a file speaks first, and then the most exact date."""
        births = [person.birth_date for person in self.people if person.birth_date]
        deaths = [(p.version, len(p.death_date), p.death_date) for p in self.people if p.death_date]
        sexes = sorted({person.sex for person in self.people if person.sex})  # "unknown" sorts last
        return max(births, key=len, default=None), max(deaths)[2] if deaths else None, next(iter(sexes), None)


class Identity:
    def __init__(self, secret: bytes, systems: Systems) -> None:
        self._secret, self._systems = secret, systems

    def _token(self, person: Person, identifier: dict[str, Any]) -> int | None:
        """The digest that an identifier shares with those of the same person, or None if it links nobody."""
        value = identifier["value"]
        if identifier["clash"] or self._systems.is_placeholder(value):
            return None
        if uuid := _UUID.fullmatch(value):
            return keyed(self._secret, "uuid", uuid[1].lower())
        if issuer := identifier["issuer"] or (person.site_declared and person.site):
            return keyed(self._secret, "issued", issuer, self._systems.comparable(issuer, value))
        return keyed(self._secret, "unissued", person.path, person.keys, value)

    def _identifying(self, person: Person) -> list[int]:
        return sorted({token for each in person.identifiers if (token := self._token(person, each)) is not None})

    def tokens(self, person: Person) -> list[int]:
        """All that can link a record to another, with the token that best names it first."""
        tokens = self._identifying(person)
        bundle = person.bundle and person.bundle - person.file
        if not tokens and (person.keys or person.birth_date or person.names):
            # With no identifier, only its place in the file finds the same record in the file's next version.
            tokens.append(keyed(self._secret, "place", person.path, bundle, person.keys or person.id - person.file))
        if person.keys and person.birth_date and person.names:
            # The very same record again, under the same key: in its site, or in the next version of its bundle.
            place = (person.path, bundle) if bundle else person.site
            tokens.append(keyed(self._secret, "same", place, person.keys, person.birth_date, person.names))
        if person.keys:
            tokens.append(keyed(self._secret, "restated", person.file, bundle, person.keys))
        return tokens

    def registers(self, people: list[Person]) -> Iterator[Register]:
        """Group records, among which must be every holder of each of their tokens."""
        tokens = {person: self.tokens(person) for person in people}
        holders = defaultdict(list)
        for person in people:
            for token in tokens[person]:
                holders[token].append(person)
        shared = {token: group for token, group in holders.items() if len(group) > 1}
        identified = [group for token, group in shared.items() if token in self._identifying(group[0])]
        for person, birth_date, sex in [each for group in identified for each in _corrected(group)]:
            person.birth_date = None if birth_date else person.birth_date
            person.sex = None if sex else person.sex
        members, clashes = _join(people, shared)
        for group in {id(group): group for group in members.values()}.values():
            anchors = {next((t for t in tokens[p] if t not in clashes), None) or p.id for p in group}
            identifiers: dict[tuple[str | None, str], str | None] = {}
            for person in group:
                for each in person.identifiers:
                    clash = each["clash"] or (clashes.get(self._token(person, each) or 0) if clashes else None)
                    key = (each["issuer"], each["value"])
                    identifiers[key] = max(filter(None, (clash, identifiers.get(key))), default=None)
            yield Register(min(anchors), group, anchors - {min(anchors)}, identifiers)


def _join(people: list[Person], shared: dict[int, list[Person]]) -> tuple[dict[Person, list[Person]], dict[int, str]]:
    """The group of each record, and why each token that links nobody does not."""
    members = {person: [person] for person in people}
    clashes = {token: clash for token, holders in shared.items() if (clash := _clash(holders))}
    usable = [token for token in shared if token not in clashes]
    # Where two tokens cannot both be right, the order decides; it must not depend on the store's key.
    for token in sorted(usable, key=lambda token: sorted((p.path, p.version, p.id) for p in shared[token])):
        groups = {id(members[person]): members[person] for person in shared[token]}
        joined = [person for group in groups.values() for person in group]
        if len(groups) > 1 and (clash := _clash(joined)):
            clashes[token] = clash
        else:
            members.update(dict.fromkeys(joined, joined))
    return members, clashes


def _corrected(holders: list[Person]) -> Iterator[tuple[Person, bool, bool]]:
    """Each holder of an identifier whose file's last version changes its birth date or its sex, and which of them.

    A change of both, or of the whole name, is no correction: it is another person.
    """
    versions = defaultdict(list)
    for person in holders:
        versions[person.path].append(person)
    for same_path in versions.values():
        newest = max(same_path, key=lambda person: (person.version, person.id))
        for old in same_path:
            if old.version < newest.version and not _names_clash([old, newest]):
                birth, sex = _births_clash([old, newest]), _sexes_clash([old, newest])
                if birth != sex:
                    yield old, birth, sex


def _clash(people: list[Person]) -> str | None:
    tests = (("birth date", _births_clash), ("sex", _sexes_clash), ("name", _names_clash))
    return next((what for what, clash in tests if clash(people)), None)


def _births_clash(people: list[Person]) -> bool:
    births = {person.birth_date for person in people if person.birth_date}
    return not all(map(max(births, key=len, default="").startswith, births))


def _sexes_clash(people: list[Person]) -> bool:
    return len({person.sex for person in people} - {None, "unknown"}) > 1


def _names_clash(people: list[Person]) -> bool:
    names = {frozenset(person.names) for person in people if person.names}
    if not names or frozenset.intersection(*names):
        return False
    return any(one.isdisjoint(other) for one, other in combinations(names, 2))

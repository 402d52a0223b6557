"""Decides which records are one person. The result depends on the records alone, never on their order."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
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
    #: The site, if the user declared one.
    site: str | None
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
        if issuer := identifier["issuer"] or person.site:
            return keyed(self._secret, "issued", issuer, value)
        return keyed(self._secret, "unissued", person.path, person.keys, value)

    def tokens(self, person: Person) -> list[int]:
        """All that can link a record to another, with the token that best names it first."""
        tokens = sorted({token for each in person.identifiers if (token := self._token(person, each)) is not None})
        bundle = person.bundle and person.bundle - person.file
        if not tokens and (person.keys or person.birth_date or person.names):
            # With no identifier, only its place in the file finds the same record in the file's next version.
            tokens.append(keyed(self._secret, "place", person.path, bundle, person.keys or person.id - person.file))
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
        for group in shared.values():
            _drop_corrected(group)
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


def _drop_corrected(holders: list[Person]) -> None:
    """A later version of a file corrects the birth date and sex that it gave, unless the name is another's."""
    versions = defaultdict(list)
    for person in holders:
        versions[person.path].append(person)
    for same_path in versions.values():
        newest = max(same_path, key=lambda person: (person.version, person.id))
        for person in same_path:
            if person.version < newest.version and not _names_clash([person, newest]):
                person.birth_date = None if newest.birth_date else person.birth_date
                person.sex = None if newest.sex not in (None, "unknown") else person.sex


def _clash(people: list[Person]) -> str | None:
    births = {person.birth_date for person in people if person.birth_date}
    longest = max(births, key=len, default="")
    if not all(map(longest.startswith, births)):
        return "birth date"
    if len({person.sex for person in people} - {None, "unknown"}) > 1:
        return "sex"
    return "name" if _names_clash(people) else None


def _names_clash(people: Iterable[Person]) -> bool:
    names = {frozenset(person.names) for person in people if person.names}
    return any(one.isdisjoint(other) for one, other in combinations(names, 2))

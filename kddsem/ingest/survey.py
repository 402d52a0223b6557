"""The first look at a file: a digest of its content, and its structure."""

import hashlib
from dataclasses import dataclass

from kddsem import readers
from kddsem.ingest.sources import Source
from kddsem.model.errors import InputError
from kddsem.model.structure import Structure, Vocabulary
from kddsem.readers.xml import check_xml
from kddsem.reasoning.lift import outline
from kddsem.reasoning.reasoner import Verdict


@dataclass(frozen=True)
class Survey:
    source: Source
    sha256: str
    structure: Structure
    #: The root element's name, with its namespace in braces.
    root: str | None
    modified: int

    @property
    def syntax(self) -> str:
        return self.structure.traits[0]


def survey(sources: list[Source], vocabulary: Vocabulary) -> list[Survey | InputError]:
    return [_survey(source, vocabulary) for source in sources]


def _survey(source: Source, vocabulary: Vocabulary) -> Survey | InputError:
    try:
        modified = source.local.stat().st_mtime_ns
        with source.local.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        traits = readers.traits_of(source.local)
        root = readers.opening(source.local, traits[0])
    except InputError as error:
        return error
    except OSError as error:
        return InputError(str(error), "Make it readable and run again.")
    structure = Structure(traits, None if root is None else outline(root, vocabulary))
    return Survey(source, sha256, structure, None if root is None else root.tag, modified)


def refusal(surveyed: Survey, verdict: Verdict) -> InputError:
    """Why a file that the reasoner found no one mapping for is refused."""
    if verdict.outcome == "ambiguous":
        return InputError(f"it fits both {verdict.format}", "Narrow one of their ontologies, or drop one.", 1)
    if surveyed.syntax == "Empty":
        return InputError("the file is empty", "Export it again, or delete it if it was meant to be.", 1)
    if surveyed.syntax == "Xml":
        try:
            check_xml(surveyed.source.local)
        except InputError as error:
            return error
    root = f" with the root element {surveyed.root}" if surveyed.syntax == "Xml" else ""
    return InputError(
        f"no known format: it is {verdict.format}{root}",
        "Export it as C-CDA, FHIR or canonical XML, or add an ontology and a mapping for it to the store.",
        1,
    )

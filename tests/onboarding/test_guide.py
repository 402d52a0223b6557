"""The commands of docs/onboarding.md print what it says they do."""

import re
import shlex
import shutil
from pathlib import Path

from click.testing import CliRunner

from kddsem.cli import main
from kddsem.mapping import domain
from kddsem.mapping.domain.spec import ROLES

ROOT = Path(__file__).parents[2]


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)


def test_the_guide_leads_from_a_schema_to_a_query(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / "onboarding", tmp_path / "guide"))
    file, printed = Path("kidney/domain.yaml"), ""
    for kind, text in blocks("onboarding.md"):
        if kind == "sh":
            for command in re.split(r"^kddsem ", text, flags=re.MULTILINE)[1:]:
                result = CliRunner().invoke(main, shlex.split(command))
                assert result.exit_code == 0, result.output
                printed = result.stdout.replace("\r", "")
        elif kind == "diff":
            old, new = (line[1:] for line in text.splitlines())
            assert old in file.read_text()
            file.write_text(file.read_text().replace(old, new))
        else:
            assert text in (printed if kind == "text" else file.read_text())


def test_the_reference_compiles_and_names_every_role_and_option(tmp_path):
    (tmp_path / "domain.yaml").write_text(blocks("domain-file.md")[0][1])
    domain.build(tmp_path)
    assert "concept:Creatinine" in (tmp_path / "ontology.ttl").read_text()
    page = (ROOT / "docs" / "domain-file.md").read_text(encoding="utf-8")
    assert [word for role, options in ROLES.items() for word in (role, *options) if f"`{word}" not in page] == []

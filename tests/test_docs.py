"""What is generated is current, and what is written by hand points at things that exist."""

import json
import re
import sys

import pytest
from pulumi_policy import ResourceValidationPolicy, StackValidationPolicy

from policies import policies
from policies.facts.operators import OPERATED
from policies.rules import RULES
from sandbox.toolchain import ROOT
from tools.docs import generated

from .replay import GUARDS

PAGES = [
    ROOT / "README.md",
    *sorted((ROOT / "docs").rglob("*.md")),
    *ROOT.glob("examples/*.md"),
    *ROOT.glob("tools/*/*.md"),
]
each_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)


def manual(rule):
    return " ".join(sys.modules[rule.check.__module__].__doc__.split())


def test_generated_files_are_current():
    files = generated()
    assert [name for name, content in files.items() if (ROOT / name).read_text(encoding="utf-8") != content] == []
    present = {str(path.relative_to(ROOT)) for folder in ("docs/rules", "config") for path in (ROOT / folder).iterdir()}
    assert present <= files.keys()


def test_every_rule_file_is_in_the_list():
    defined = {path.stem for path in (ROOT / "policies" / "rules").glob("*/*.py") if "\nRULE = " in path.read_text()}
    assert sorted(defined) == sorted(rule.name.replace("-", "_") for rule in RULES)


@each_rule
def test_a_rules_page_has_every_part(rule):
    assert re.findall(r"## (Example|Silent on|What it rests on)", manual(rule)) == [
        "Example",
        "Silent on",
        "What it rests on",
    ]


@each_rule
def test_a_rule_has_evidence_or_says_why_not(rule):
    tests = (ROOT / "tests" / "evidence").glob("test_*.py")
    evidence = "".join(path.read_text() for path in tests if path.stem != "test_fixes_on_the_engine")
    assert (rule.name in evidence) != bool(re.search(r"There is no (planner or )?API server test", manual(rule)))


@each_rule
def test_a_search_for_a_rules_name_finds_its_code_its_cases_and_its_snapshot(rule):
    def has_it(pattern):
        return any(rule.name in path.read_text(encoding="utf-8") for path in ROOT.glob(pattern))

    assert has_it(f"policies/rules/*/{rule.name.replace('-', '_')}.py")
    assert has_it("tests/cases/*.py") or has_it("tests/test_releases.py") or has_it("tests/test_audit.py")
    assert has_it(f"tests/messages/{rule.name}.txt")


def test_the_policies_are_the_sdks_own_with_their_metadata():
    for policy in policies():
        assert isinstance(policy, ResourceValidationPolicy | StackValidationPolicy)
        assert all((policy.severity, policy.tags, policy.remediation_steps))
        assert "\n" not in policy.description
        assert policy.enforcement_level.value == "advisory"


def test_enforce_makes_critical_and_high_mandatory_with_the_guards_among_them():
    levels = json.loads((ROOT / "config" / "enforce.json").read_text())
    mandatory = {name for name, entry in levels.items() if entry["enforcementLevel"] == "mandatory"}
    assert mandatory == {rule.name for rule in RULES if rule.severity in ("critical", "high")} >= set(GUARDS)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_tables_rows_are_equally_wide(page):
    for table in re.findall(r"(?:^\|.*\n)+", page.read_text(encoding="utf-8"), re.MULTILINE):
        assert len({row.replace("\\|", "").count("|") for row in table.splitlines()}) == 1, table


def test_the_package_depends_on_what_a_governed_machine_installs():
    required = [line for line in (ROOT / "requirements.txt").read_text().splitlines() if not line.startswith("#")]
    assert f"dependencies = {json.dumps(required)}" in (ROOT / "pyproject.toml").read_text()


def test_the_read_only_role_names_every_operators_group():
    role = (ROOT / "docs" / "rollout.md").read_text().partition("kind: ClusterRole")[2]
    assert [operated.group for operated in OPERATED if f"- {operated.group}\n" not in role] == []

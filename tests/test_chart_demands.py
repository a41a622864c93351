"""A chart that will not render without an API, or without the real entries of a secret list."""

import shutil
from pathlib import Path

import pytest

from policies.inputs.helm import demands
from sandbox import toolchain
from sandbox.chart_repository import package

from .builders import ENCRYPTED, release, secret
from .replay import VERDICTS, replay

pytestmark = pytest.mark.usefixtures("renders")

CHART = Path(__file__).parent / "charts" / "fussy"
REPLACEMENT, REFUSED, UNCHECKED = "unapproved-replacement", "release-upgrade-refused", "unchecked-change"


def upgrade(old, new, chart=CHART):
    live = {"resourceNames": {"StatefulSet.apps/apps/v1": ["fussy"]}}
    before, after = (release(name="db", chart=str(chart), values=values, live=live) for values in (old, new))
    outcome = replay(after, before=[before])
    assert "hush" not in outcome.text()
    return outcome.verdicts(*VERDICTS, REFUSED), outcome.text()


def users(**fields):
    return {"users": secret([{"role": "reader", "password": "hush", **fields}])}


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        pytest.param({}, {"monitor": True}, [], id="both sides get the API, and no other that the chart names"),
        pytest.param({"monitor": True}, {"size": "1Gi"}, [], id="only the old side insists"),
        pytest.param({}, {"monitor": True, "size": "2Gi"}, [REFUSED], id="the rest is still compared"),
        pytest.param({}, {"backup": True, "name": "next"}, [REPLACEMENT], id="a kind, through a helper"),
        pytest.param({}, {"tls": True, "monitor": True}, [], id="two, and one from the default values"),
        pytest.param({}, {"tls": True, "issuer": {"api": "a.example.com/v1"}}, [], id="one from the program"),
        pytest.param({}, {"monitor": True, "plain": True}, [], id="another API must be absent"),
    ],
)
def test_a_chart_that_insists_on_an_api(old, new, found):
    assert upgrade(old, new)[0] == found


def test_a_packed_subchart_that_insists_on_an_api(installed, tmp_path):
    parent = tmp_path / "parent"
    (parent / "charts").mkdir(parents=True)
    shutil.copy(CHART.parent / "vault" / "Chart.yaml", parent)
    package(installed(toolchain.helm), [CHART], parent / "charts")
    assert upgrade({}, {"fussy": {"monitor": True, "size": "2Gi"}}, parent)[0] == [REFUSED]


def test_the_search_has_a_limit(monkeypatch):
    monkeypatch.setattr(demands, "MAX_TRIES", 2)
    assert upgrade({}, {"monitor": True})[0] == [UNCHECKED]


@pytest.mark.parametrize(
    ("new", "found", "says"),
    [
        (users() | {"size": "1Gi"}, [], ""),
        (users() | {"size": "2Gi"}, [REFUSED], "2Gi"),
        (users(port=4711, auth="md5") | {"monitor": True, "name": "next"}, [REPLACEMENT], '"next"'),
        (users(namesIt=True) | {"size": "1Gi"}, [UNCHECKED], "a name may come from"),
        (users(namesItsService=True) | {"size": "1Gi"}, [UNCHECKED], "An unchangeable field"),
        (users(key="ssh-hush") | {"size": "1Gi"}, [UNCHECKED], "makes the whole list secret"),
    ],
)
def test_a_secret_list_keeps_only_the_charts_own_words(renders, new, found, says):
    rules, text = upgrade({"users": ENCRYPTED}, new)
    assert rules == found
    assert says in text
    assert "reader" not in text
    assert not any("hush" in call or "4711" in call for call in renders())


def test_a_packed_subchart_gets_the_real_revision(installed, tmp_path):
    child, parent = tmp_path / "child", tmp_path / "parent"
    for folder in (child / "templates", parent / "charts"):
        folder.mkdir(parents=True)
        (folder.parent / "Chart.yaml").write_text(f"{{apiVersion: v2, name: {folder.parent.name}, version: 1.0.0}}")
    name = "{{ if eq .Release.Revision 1 }}fussy{{ else }}next{{ end }}"
    (child / "templates" / "a.yaml").write_text(f"apiVersion: apps/v1\nkind: StatefulSet\nmetadata:\n  name: {name}\n")
    package(installed(toolchain.helm), [child], parent / "charts")
    package(installed(toolchain.helm), [parent], tmp_path)
    assert upgrade({}, {"image": "b"}, tmp_path / "parent-1.0.0.tgz")[0] == [REPLACEMENT]

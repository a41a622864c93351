"""The real `helm` finds a Release's chart wherever the provider would, and no credential leaks on the way."""

import base64
import json
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from sandbox import toolchain
from sandbox.chart_repository import helm_environment, http_repository, oci_registry, package

from .builders import ENCRYPTED, kubernetes_provider, release, secret
from .replay import replay

STORE = Path(__file__).parent / "evidence" / "charts" / "store"
FUSSY = Path(__file__).parent / "charts" / "fussy"
USER, PASSWORD, WRONG = "reader", "hunter2-sesame", "hunter3-barley"
LOGIN = f"{USER}:{PASSWORD}"
LIVE = {"resourceNames": {"StatefulSet.apps/apps/v1": ["db-store"]}, "status": {"status": "deployed", "revision": 1}}


@pytest.fixture(scope="module")
def packer(installed):
    return installed(toolchain.helm)


@pytest.fixture(scope="module")
def public(packer):
    with http_repository(packer, [STORE]) as url:
        yield url


@pytest.fixture(scope="module")
def private(packer):
    with http_repository(packer, [STORE], LOGIN) as url:
        yield url


@pytest.fixture(params=["3.19.0", "4.2.0"])
def rename(request, installed, monkeypatch, tmp_path):
    """Renames the chart's StatefulSet. `was` holds the deployed inputs that differ from today's."""
    helm, wrapper, log = installed(toolchain.helm, request.param), tmp_path / "bin" / "helm", tmp_path / "commands"
    wrapper.parent.mkdir()
    log.touch()
    wrapper.write_text(f'#!/bin/sh\necho "$@" >> {shlex.quote(str(log))}\nexec {shlex.quote(str(helm))} "$@"\n')
    wrapper.chmod(0o755)

    def run(was=None, values=None, **inputs):
        inputs = {"name": "db", "chart": "store", "version": "1.0.0", "live": LIVE} | inputs
        outcome = replay(
            release(**inputs, values=values or {"fullnameOverride": "other"}), before=[release(**inputs | (was or {}))]
        )
        shown = log.read_text() + outcome.text()
        for password in (PASSWORD, WRONG):
            assert password not in shown
            assert base64.b64encode(f"{USER}:{password}".encode()).decode() not in shown
        assert log.read_text() or outcome.doubts
        return outcome

    with helm_environment(wrapper) as environment:
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        yield run


def assert_found(outcome):
    assert outcome.doubts == ""
    assert 'deletes StatefulSet "db-store"' in outcome.text("unapproved-replacement")


def assert_unchecked(outcome, cause):
    assert outcome.verdicts("unapproved-replacement", "unchecked-change") == ["unchecked-change"]
    assert cause in outcome.doubts


def with_login(password=PASSWORD, **options):
    """Today's password is a secret, and the state has the last one encrypted."""
    options["username"] = USER
    return {
        "repositoryOpts": options | {"password": secret(password)},
        "was": {"repositoryOpts": options | {"password": ENCRYPTED}},
    }


def add_repository(*arguments):
    subprocess.run([shutil.which("helm"), "repo", "add", "acme", *arguments], check=True, capture_output=True)


def test_a_repository(rename, public):
    assert_found(rename(repositoryOpts={"repo": public}))


def test_a_repository_with_a_login(rename, private):
    assert_found(rename(**with_login(repo=private)))


def test_a_wrong_password(rename, private):
    assert_unchecked(rename(**with_login(WRONG, repo=private)), "the chart's repository refused access")


@pytest.mark.parametrize("is_secret", [False, True], ids=["plain", "secret"])
def test_a_login_in_the_repositorys_url(rename, private, is_secret):
    url = private.replace("://", f"://{LOGIN}@")
    now, was = (secret(url), ENCRYPTED) if is_secret else (url, url)
    assert_found(rename(repositoryOpts={"repo": now}, was={"repositoryOpts": {"repo": was}}))


def test_a_new_repositorys_password_does_not_go_to_the_old_one(rename, packer, private):
    seen = []
    with http_repository(packer, [STORE], logins_seen=seen) as old:
        assert_found(rename(**with_login(repo=private) | {"was": with_login(repo=old)["was"]}))
    assert seen
    assert not any(PASSWORD in login for login in seen)


def test_a_repository_that_helm_knows_by_name(rename, public):
    add_repository(public)
    assert_found(rename(chart="acme/store"))
    assert_found(rename(repositoryOpts={"repo": "acme"}))


def test_a_repository_in_the_providers_settings(rename, public, tmp_path):
    config, cache = str(tmp_path / "repositories.yaml"), str(tmp_path / "cache")
    add_repository(public, f"--repository-config={config}", f"--repository-cache={cache}")
    assert_unchecked(rename(chart="acme/store"), "the chart was not found")
    settings = json.dumps({"repositoryConfigPath": config, "repositoryCache": cache})
    assert_found(rename(chart="acme/store", provider=kubernetes_provider(helmReleaseSettings=settings)))


def test_a_charts_url(rename, public):
    assert_found(rename(chart=f"{public}/store-1.0.0.tgz"))


def test_a_charts_url_with_a_login(rename, private):
    assert_found(rename(chart=f"{private}/store-1.0.0.tgz", **with_login()))


def test_a_login_in_the_charts_url(rename, private):
    chart = f"{private.replace('://', f'://{LOGIN}@')}/store-1.0.0.tgz"
    assert_unchecked(rename(chart=chart), "may hold a credential")


def test_a_registry(rename, packer):
    with oci_registry(packer, [STORE]) as (url, certificate):
        assert_found(rename(chart=f"{url}/store", repositoryOpts={"caFile": str(certificate)}))
        assert_unchecked(rename(chart=f"{url}/store"), "the certificate of the chart's repository was not accepted")


def test_a_registry_with_a_login(rename, packer):
    with oci_registry(packer, [STORE], LOGIN) as (url, certificate):
        assert_found(rename(chart=f"{url}/store", **with_login(caFile=str(certificate))))
        refused = rename(chart=f"{url}/store", **with_login(WRONG, caFile=str(certificate)))
    assert_unchecked(refused, "the chart's repository refused access")


def test_a_local_archive(rename, packer, tmp_path):
    package(packer, [STORE], tmp_path)
    assert_found(rename(chart=str(tmp_path / "store-1.0.0.tgz")))


def test_a_chart_that_insists_on_an_api_is_fetched_to_be_read(rename, packer):
    live = LIVE | {"resourceNames": {"StatefulSet.apps/apps/v1": ["fussy"]}}
    inputs = {"live": live, "values": {"monitor": True, "name": "other"}}
    with http_repository(packer, [FUSSY], LOGIN) as url, oci_registry(packer, [FUSSY], LOGIN) as (registry, authority):
        outcomes = [
            rename(chart="fussy", **inputs, **with_login(repo=url)),
            rename(chart=f"{registry}/fussy", **inputs, **with_login(caFile=str(authority))),
        ]
    assert all('deletes StatefulSet "fussy"' in outcome.text("unapproved-replacement") for outcome in outcomes)

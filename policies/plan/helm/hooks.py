"""Finds the claims and volumes that an upgrade deletes because they are Helm hooks.

The state does not list hooks. Helm deletes one before it creates it again, unless its delete policy says otherwise.
"""

from collections.abc import Iterator

from ...model.loss import Loss, LossKind, Victim
from ...model.prior import Deployed
from ...model.release import HOOK, has_failed, make_installed_object, type_of
from ...model.resource import Resource
from ...model.value import Value
from ..context import PlanContext
from .installed import require_upgrade_render
from .upgrade import find_upgrade

_ON_UPGRADE, _ON_INSTALL = {"pre-upgrade", "post-upgrade"}, {"pre-install", "post-install"}


def find_recreated_hooks(context: PlanContext, old: Deployed, release: Resource) -> Iterator[Loss]:
    """Yield one loss for the deployed claims and volumes that a Release's upgrade deletes because they are hooks.

    Yield nothing if the Release is renamed or already lost, if its upgrade is not certain or sets disableCRDHooks, or
    if its chart cannot be rendered. Raise InputNeededError if the render is still missing. A hook counts as deployed if
    the old render shows that it ran in an earlier install or upgrade, and was not deleted on success. A failed first
    install counts as having run none, as does a deployed disableWebhooks for an install's hooks, or disableCRDHooks for
    an upgrade's.
    """
    keeps_its_name = release.inputs["name"].text in (None, old.stored("name").text)
    # The provider turns an upgrade's hooks off by this key, and an install's by disableWebhooks.
    if not keeps_its_name or old in context.progress.lost_by or release.inputs["disableCRDHooks"].flag:
        return
    if (upgrade := find_upgrade(old, release)) is None or not upgrade.is_certain:
        return
    rendered = require_upgrade_render(context, old, release, upgrade)
    has_never_run = has_failed(old) and not upgrade.before.is_upgrade
    have_run = set() if old.stored("disableWebhooks").flag or has_never_run else _ON_INSTALL
    if upgrade.before.is_upgrade and not old.stored("disableCRDHooks").flag:
        have_run = have_run | _ON_UPGRADE
    victims = tuple(
        Victim(make_installed_object(old, type_of("v1", where.kind), where))
        for where, hook in rendered.hooks_after.items()
        if _is_deleted_by_an_upgrade(hook) and _was_left_in_place(rendered.hooks_before.get(where, Value()), have_run)
    )
    if victims:
        yield Loss(old, release.urn, LossKind.HOOK_RECREATED, victims, upgrade.edits, declared=release)


def _is_deleted_by_an_upgrade(hook: Value) -> bool:
    """Say whether a hook runs in an upgrade, and its delete policy has Helm delete it before or after that run.

    That is so with no policy, with before-hook-creation, or with hook-succeeded.
    """
    policies = _read_annotation_list(hook, f"{HOOK}-delete-policy")
    is_deleted = not policies or not policies.isdisjoint(("before-hook-creation", "hook-succeeded"))
    return is_deleted and not _ON_UPGRADE.isdisjoint(_read_annotation_list(hook, HOOK))


def _was_left_in_place(hook: Value, have_run: set[str]) -> bool:
    """Say whether a hook has run on one of the events in `have_run`, and was not deleted when it succeeded."""
    has_run = not have_run.isdisjoint(_read_annotation_list(hook, HOOK))
    return has_run and "hook-succeeded" not in _read_annotation_list(hook, f"{HOOK}-delete-policy")


def _read_annotation_list(hook: Value, annotation: str) -> set[str]:
    """Return the items of a hook's comma-separated annotation, in lower case."""
    text = hook["metadata"]["annotations"][annotation].text or ""
    return {word.strip().lower() for word in text.split(",") if word.strip()}

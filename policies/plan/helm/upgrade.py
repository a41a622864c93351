"""What a Helm Release is upgraded from and to, as pulumi-kubernetes 4.32 and Helm 3 work that out."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from ...model.change import Change
from ...model.chart import ChartInputs
from ...model.doubt import DoubtCause
from ...model.prior import Deployed
from ...model.release import has_failed, namespace_of_release, read_listed_apis
from ...model.resource import Resource
from ...model.value import Value
from ..diff.edits import find_edits
from .placeholders import mask_hidden_values

_RENDERED_FROM = ("chart", "version", "values", "repositoryOpts", "postrender")


class Upgrade(NamedTuple):
    before: ChartInputs
    after: ChartInputs
    edits: tuple[Change, ...]
    is_certain: bool
    """False when nothing that can be seen has changed, though a secret may have."""
    has_placeholders: bool
    obstacle: DoubtCause | None
    """Why a render would prove nothing."""


def read_deployed_chart(old: Deployed, settings: Value) -> ChartInputs:
    """The outputs come first, as they hold the version and the values that Helm ended up with."""
    values, options = old.stored("values"), old.stored("repositoryOpts")
    apis = [(api, f"{api}/{kind}") for api, kind, _ in read_listed_apis(old.outputs["resourceNames"])]
    revision = int(old.outputs["status"]["revision"].number or 1)
    return ChartInputs(
        name=_public(old.stored("name")),
        namespace=namespace_of_release(old),
        chart=_public(old.stored("chart")),
        version=_public(old.stored("version")),
        values=_as_map(mask_hidden_values(values, values, Value())),
        repository=_texts(options),
        is_repository_secret=options["repo"].secret,
        is_upgrade=revision > 1,
        revision=revision,
        apis=tuple(sorted({spelling for pair in apis for spelling in pair})),
        helm_settings=_helm_settings(settings),
    )


def find_upgrade(old: Deployed, release: Resource) -> Upgrade | None:
    """None when the Release is left alone."""
    inputs = Value(dict(release.inputs.raw_map))  # Through policies(), everything is marked as a possible secret.
    was, before, after = _with_nulls(old.inputs), *_sides(old, inputs, release)
    edited = [edit for edit in find_edits(was, _with_nulls(inputs)) if edit.certain or edit.new.unknown]
    is_unknown = any(edit.new.unknown and edit.path[0] in _RENDERED_FROM for edit in edited)
    # The provider also upgrades to undo what a refresh has found, but not to remove a value that it never set.
    has_drifted = before.version != after.version or _merged(before.values, after.values) != before.values
    # Any edit renders the chart anew, and a name may come from the time or from a template that has been edited.
    is_certain = has_failed(old) or bool(edited) or has_drifted
    is_hidden = any(side[key].holds_secret for side in (was, inputs) for key in ("chart", "version", "values"))
    obstacle = _obstacle(old, inputs, before, after)
    if not (is_certain or is_hidden or obstacle is DoubtCause.HIDDEN_INPUTS):
        return None
    certain = (edit for edit in find_edits(was, _with_nulls(release.inputs)) if edit.certain)
    shown = (leaf for edit in certain if edit.path[0] in _RENDERED_FROM for leaf in _down_to_leaves(edit))
    return Upgrade(before, after, tuple(shown), is_certain, is_hidden or is_unknown, obstacle)


def _with_nulls(inputs: Value) -> Value:
    """To Helm a null is not the same as nothing: it removes the chart's default."""

    def spelt_out(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        return {key: "null" if item is None else spelt_out(item) for key, item in node.items()}

    return Value({**inputs.raw_map, "values": spelt_out(inputs.raw_map.get("values"))}, secret=inputs.secret)


def _down_to_leaves(edit: Change) -> Iterator[Change]:
    """A map that is added or removed is told by its entries, so that an approval can name just those."""
    keys = sorted({*edit.old.raw_map, *edit.new.raw_map})
    if not keys or edit.secret_from or edit.old.secret or edit.new.secret:
        yield edit
    else:
        yield from (leaf for key in keys for leaf in _down_to_leaves(Change(edit.old[key], edit.new[key])))


def _sides(old: Deployed, inputs: Value, release: Resource) -> tuple[ChartInputs, ChartInputs]:
    deployed, options = read_deployed_chart(old, release.settings), inputs["repositoryOpts"]
    was, now = old.stored("values"), inputs["values"]
    before, after = _as_map(mask_hidden_values(was, was, now)), _as_map(mask_hidden_values(now, was, now))
    if not inputs["resetValues"].flag and (inputs["reuseValues"].flag or not after):
        after = _merged(before, after, keeps_nulls=False)  # Given no values at all, Helm keeps the deployed ones.
    upgraded = deployed._replace(
        chart=_public(inputs["chart"]),
        version=_public(inputs["version"]) or (">0.0.0-0" if inputs["devel"].flag else ""),
        values=after,
        repository=_texts(options),
        is_repository_secret=release.inputs["repositoryOpts"]["repo"].secret,
        is_upgrade=True,
        revision=deployed.revision + 1,
    )
    # The state's credentials are encrypted. Today's go only to the place that they are meant for.
    if old.stored("repositoryOpts")["repo"].unknown or _place(deployed) == _place(upgraded):
        deployed = deployed._replace(repository=upgraded.repository, is_repository_secret=upgraded.is_repository_secret)
    return deployed._replace(values=before), upgraded


def _obstacle(old: Deployed, inputs: Value, before: ChartInputs, after: ChartInputs) -> DoubtCause | None:
    is_unreadable = any(old.stored(key).unknown or inputs[key].unknown for key in ("values", "chart", "version"))
    is_secret = any(inputs[key].secret for key in ("chart", "version", "name", "namespace"))
    # The provider folds valueYamlFiles into values, once it is configured and has checked the inputs.
    if is_unreadable or is_secret or inputs["repositoryOpts"]["repo"].unknown or not inputs["valueYamlFiles"].empty:
        return DoubtCause.HIDDEN_INPUTS
    if inputs["reuseValues"].flag and not inputs["resetValues"].flag and _source(before) != _source(after):
        return DoubtCause.REUSED_DEFAULTS
    has_reused = before.is_upgrade and old.stored("reuseValues").flag and not old.stored("resetValues").flag
    if has_reused and _holds_null(before.values):
        return DoubtCause.REUSED_NULL
    return None


def _source(inputs: ChartInputs) -> tuple[str, str, str]:
    return inputs.repository.get("repo", ""), inputs.chart, inputs.version


def _place(inputs: ChartInputs) -> tuple[str, list[str]]:
    return inputs.repository.get("repo", ""), inputs.chart.split("/")[:3] if "://" in inputs.chart else []


def _merged(base: Mapping[str, Any], over: Mapping[str, Any], keeps_nulls: bool = True) -> dict[str, Any]:
    """Under reuseValues a null cannot remove a deployed value, which Helm has made one of the chart's defaults."""
    over = {key: item for key, item in over.items() if keeps_nulls or item is not None or key not in base}
    both = (key for key, item in over.items() if isinstance(item, dict) and isinstance(base.get(key), dict))
    return {**base, **over, **{key: _merged(base[key], over[key], keeps_nulls) for key in both}}


def _holds_null(values: Mapping[str, Any]) -> bool:
    return any(item is None or (isinstance(item, dict) and _holds_null(item)) for item in values.values())


def _public(value: Value) -> str:
    return "" if value.secret else value.text or ""


def _as_map(values: Any) -> dict[str, Any]:
    return values if isinstance(values, dict) else {}


def _texts(options: Value) -> dict[str, str]:
    return {key: value.text for key, value in options.items() if value.text}


def _helm_settings(provider: Value) -> Value:
    """A provider's structured settings mostly arrive as JSON text."""
    settings = provider["helmReleaseSettings"]
    with suppress(ValueError, RecursionError):
        return Value(json.loads(settings.text or ""))
    return settings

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
    """What a Release's chart is rendered from before and after an upgrade, and how much of that the pack can see."""

    before: ChartInputs
    """The chart and the values that are deployed."""
    after: ChartInputs
    """The chart and the values that the upgrade uses."""
    edits: tuple[Change, ...]
    """The certain edits to the inputs that the chart is rendered from, to show in a finding."""
    is_certain: bool
    """Whether the upgrade is known to happen. False when nothing visible has changed, though a secret may have."""
    has_placeholders: bool
    """Whether an input that the chart is rendered from holds a secret or an unknown value."""
    obstacle: DoubtCause | None
    """The reason to skip the render, which would prove nothing. None if the chart should be rendered."""


def read_deployed_chart(old: Deployed, settings: Value) -> ChartInputs:
    """Return what a deployed Release was rendered from, with placeholders for its secret values.

    `settings` are its provider's. The outputs are read before the inputs, as they hold the version and the values that
    Helm ended up with. A secret name, chart or version is left empty. A Release past its first revision counts as
    rendered by an upgrade.
    """
    values, options = old.stored("values"), old.stored("repositoryOpts")
    apis = [(api, f"{api}/{kind}") for api, kind, _ in read_listed_apis(old.outputs["resourceNames"])]
    revision = int(old.outputs["status"]["revision"].number or 1)
    return ChartInputs(
        name=_read_public_text(old.stored("name")),
        namespace=namespace_of_release(old),
        chart=_read_public_text(old.stored("chart")),
        version=_read_public_text(old.stored("version")),
        values=_coerce_to_map(mask_hidden_values(values, values, Value())),
        repository=_read_text_entries(options),
        is_repository_secret=options["repo"].secret,
        is_upgrade=revision > 1,
        revision=revision,
        apis=tuple(sorted({spelling for pair in apis for spelling in pair})),
        helm_settings=_read_helm_settings(settings),
    )


def find_upgrade(old: Deployed, release: Resource) -> Upgrade | None:
    """Return the upgrade that the provider makes, or may make, to a Release. Return None if it is left alone.

    Any edit, an unknown new input, drift or a failed last attempt makes the upgrade certain. A secret in the chart,
    version or values, or a HIDDEN_INPUTS obstacle, makes it possible. Drift is a deployed version or value that differs
    from the one asked for, but not a value that only the deployed side has. The result also holds the reason, if any,
    to skip the render.
    """
    inputs = Value(dict(release.inputs.raw_map))  # Through policies(), everything is marked as a possible secret.
    was = _spell_out_nulls(old.inputs)
    before, after = _read_chart_inputs(old, inputs, release)
    edited = [edit for edit in find_edits(was, _spell_out_nulls(inputs)) if edit.certain or edit.new.unknown]
    is_unknown = any(edit.new.unknown and edit.path[0] in _RENDERED_FROM for edit in edited)
    # The provider also upgrades to undo what a refresh has found, but not to remove a value that it never set.
    has_drifted = before.version != after.version or _merge_values(before.values, after.values) != before.values
    # Any edit renders the chart anew, and a name may come from the time or from a template that has been edited.
    is_certain = has_failed(old) or bool(edited) or has_drifted
    is_hidden = any(side[key].holds_secret for side in (was, inputs) for key in ("chart", "version", "values"))
    obstacle = _find_reason_to_skip_render(old, inputs, before, after)
    if not (is_certain or is_hidden or obstacle is DoubtCause.HIDDEN_INPUTS):
        return None
    certain = (edit for edit in find_edits(was, _spell_out_nulls(release.inputs)) if edit.certain)
    shown = (leaf for edit in certain if edit.path[0] in _RENDERED_FROM for leaf in _split_into_leaf_edits(edit))
    return Upgrade(before, after, tuple(shown), is_certain, has_placeholders=is_hidden or is_unknown, obstacle=obstacle)


def _spell_out_nulls(inputs: Value) -> Value:
    """Return a Release's inputs with each null in the maps of `values` turned into the text "null".

    A comparison then sees the null. To Helm a null is not the same as nothing: it removes the chart's default.
    """

    def replace_nulls(node: Any) -> Any:
        """Return a dict with "null" for each None in it and in its nested dicts. Leave anything else as it is."""
        if not isinstance(node, dict):
            return node
        return {key: "null" if item is None else replace_nulls(item) for key, item in node.items()}

    return Value({**inputs.raw_map, "values": replace_nulls(inputs.raw_map.get("values"))}, secret=inputs.secret)


def _split_into_leaf_edits(edit: Change) -> Iterator[Change]:
    """Yield an edit for each innermost entry of a map that is added or removed, so that an approval can name it.

    Any other edit, and an edit to a secret, is yielded whole.
    """
    keys = sorted({*edit.old.raw_map, *edit.new.raw_map})
    if not keys or edit.secret_from or edit.old.secret or edit.new.secret:
        yield edit
    else:
        yield from (leaf for key in keys for leaf in _split_into_leaf_edits(Change(edit.old[key], edit.new[key])))


def _read_chart_inputs(old: Deployed, inputs: Value, release: Resource) -> tuple[ChartInputs, ChartInputs]:
    """Return what the chart is rendered from before the upgrade and after it, with placeholders for hidden values.

    `inputs` are the Release's new inputs, without the mark that makes all of them possible secrets. Unless resetValues
    is set, the deployed values carry over under reuseValues, or if there are no new ones. The old side takes the new
    repository options, with their credentials, if the server is the same or the old one is unknown.
    """
    deployed, options = read_deployed_chart(old, release.settings), inputs["repositoryOpts"]
    was, now = old.stored("values"), inputs["values"]
    before, after = _coerce_to_map(mask_hidden_values(was, was, now)), _coerce_to_map(mask_hidden_values(now, was, now))
    if not inputs["resetValues"].flag and (inputs["reuseValues"].flag or not after):
        after = _merge_values(before, after, keeps_nulls=False)  # Given no values at all, Helm keeps the deployed ones.
    upgraded = deployed._replace(
        chart=_read_public_text(inputs["chart"]),
        version=_read_public_text(inputs["version"]) or (">0.0.0-0" if inputs["devel"].flag else ""),
        values=after,
        repository=_read_text_entries(options),
        is_repository_secret=release.inputs["repositoryOpts"]["repo"].secret,
        is_upgrade=True,
        revision=deployed.revision + 1,
    )
    # The state's credentials are encrypted. Today's go only to the place that they are meant for.
    if old.stored("repositoryOpts")["repo"].unknown or _identify_chart_server(deployed) == _identify_chart_server(
        upgraded
    ):
        deployed = deployed._replace(repository=upgraded.repository, is_repository_secret=upgraded.is_repository_secret)
    return deployed._replace(values=before), upgraded


def _find_reason_to_skip_render(
    old: Deployed, inputs: Value, before: ChartInputs, after: ChartInputs
) -> DoubtCause | None:
    """Return why a render would prove nothing about this upgrade, or None if the chart should be rendered.

    HIDDEN_INPUTS is for a chart, version or whole `values` that is unknown on either side, and for new inputs with an
    unknown repository, valueYamlFiles, or a secret chart, version, name or namespace. REUSED_DEFAULTS is for
    reuseValues without resetValues and with another repository, chart or version, and REUSED_NULL for a null in
    deployed values that an earlier upgrade reused.

    With a reason, the chart is not rendered, and every object at stake is in doubt. So a doubt that still needs the
    render belongs in `installed._compare_deployed_with_render`.
    """
    is_unreadable = any(old.stored(key).unknown or inputs[key].unknown for key in ("values", "chart", "version"))
    is_secret = any(inputs[key].secret for key in ("chart", "version", "name", "namespace"))
    # The provider folds valueYamlFiles into values, once it is configured and has checked the inputs.
    if is_unreadable or is_secret or inputs["repositoryOpts"]["repo"].unknown or not inputs["valueYamlFiles"].empty:
        return DoubtCause.HIDDEN_INPUTS
    if (
        inputs["reuseValues"].flag
        and not inputs["resetValues"].flag
        and _identify_chart(before) != _identify_chart(after)
    ):
        return DoubtCause.REUSED_DEFAULTS
    has_reused = before.is_upgrade and old.stored("reuseValues").flag and not old.stored("resetValues").flag
    if has_reused and _has_null(before.values):
        return DoubtCause.REUSED_NULL
    return None


def _identify_chart(inputs: ChartInputs) -> tuple[str, str, str]:
    """Return the repository, the name and the version that together identify a chart."""
    return inputs.repository.get("repo", ""), inputs.chart, inputs.version


def _identify_chart_server(inputs: ChartInputs) -> tuple[str, list[str]]:
    """Return where a chart is fetched from: its repository and, if the chart is a URL, the URL up to its host."""
    scheme_and_host = inputs.chart.split("/")[:3] if "://" in inputs.chart else []
    return inputs.repository.get("repo", ""), scheme_and_host


def _merge_values(base: Mapping[str, Any], over: Mapping[str, Any], keeps_nulls: bool = True) -> dict[str, Any]:
    """Return the Helm values `base` with `over` merged into them, map by map.

    With `keeps_nulls` off, a null in `over` leaves the value in `base` as it is. Under reuseValues a null cannot remove
    a deployed value, which Helm has made one of the chart's defaults.
    """
    over = {key: item for key, item in over.items() if keeps_nulls or item is not None or key not in base}
    both = (key for key, item in over.items() if isinstance(item, dict) and isinstance(base.get(key), dict))
    return {**base, **over, **{key: _merge_values(base[key], over[key], keeps_nulls) for key in both}}


def _has_null(values: Mapping[str, Any]) -> bool:
    """Say whether a map of values, or any map nested in it, has a null entry."""
    return any(item is None or (isinstance(item, dict) and _has_null(item)) for item in values.values())


def _read_public_text(value: Value) -> str:
    """Return a value's text, or an empty string if it is secret or has none."""
    if value.secret:
        return ""
    return value.text or ""


def _coerce_to_map(values: Any) -> dict[str, Any]:
    """Return the values if they are a dict, or else an empty dict."""
    return values if isinstance(values, dict) else {}


def _read_text_entries(options: Value) -> dict[str, str]:
    """Return the entries of a map that hold some text, secrets included."""
    return {key: value.text for key, value in options.items() if value.text}


def _read_helm_settings(provider: Value) -> Value:
    """Return a provider's helmReleaseSettings, parsed if they are JSON text, as structured settings mostly are.

    Anything else is returned as it is.
    """
    settings = provider["helmReleaseSettings"]
    with suppress(ValueError, RecursionError):
        return Value(json.loads(settings.text or ""))
    return settings

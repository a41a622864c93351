"""Some updates in place never converge: GKE accepts the request and then returns something else, so the next run plans
the same update. Nothing is replaced, but no preview is ever clean, and a real change is easy to miss.

At the end of `pulumi up`, and in `audit`, the rule compares a cluster's or a pool's inputs with what GKE returned:

| The program has | GKE returned | On pulumi-gcp |
|---|---|---|
| `monitoringConfig.enableComponents` or `loggingConfig.enableComponents` | The same in another order | 7 to 9.35 |
| Any other ordered list that updates in place, such as `nodeConfig.tags` | The same in another order | 7 to 10 |
| `databaseEncryption.state: ENCRYPTED` | `ALL_OBJECTS_ENCRYPTION_ENABLED` | 7 to 9.21 |
| `false` for the DNS endpoint's `allowExternalTraffic` or `enableK8sTokensViaDns` | `true` | 9.4 to 9.20 |

In `review` it needs no table. It reports any update of a cluster, a node pool or a StatefulSet whose inputs did not
change. One preview cannot tell whether that is drift, which one update undoes, or a diff that will not end.
To see drift, review the output of `pulumi preview --refresh --json`.

## Example

This, if GKE has returned `["ssh", "web"]`:

```python
gcp.container.NodePool("workers", cluster=cluster.id, node_config={"tags": ["web", "ssh"]})
```

Use instead:

```python
gcp.container.NodePool("workers", cluster=cluster.id, node_config={"tags": ["ssh", "web"]})
```

## Silent on

- A set, such as `nodeLocations`, which has no order.
- The order of auto-provisioning's `oauthScopes` when they include `monitoring.write`. The provider suppresses that.
- A field in `ignoreChanges`, and one that another rule has reported.
- A provider version that is outside the table, or not known.
- In `review`, an update that may have another cause: a secret input that the preview hides, a change to the provider
  or to its default labels, or a second try at a resource that failed to become ready.
- In `review`, an input that an earlier `pulumi refresh` has overwritten, which then looks like an edit.

## What it rests on

The real planner of pulumi-gcp 7.38, 8.41 and 9.24, given each list of a cluster and a pool in another order, and both
encryption states. The releases in which each case begins and ends, and what the provider leaves out of a request for
the DNS endpoint, are read in its source. There, the major version after pulumi-gcp 9.35 makes sets of both
`enableComponents`. That GKE reorders them is
[reported](https://github.com/hashicorp/terraform-provider-google/issues/28688). The rule assumes no order: it compares
what was returned. Nothing has run on real GKE.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ...facts.endless_diffs import KNOWN_CASES, OrderedList, ordered_lists
from ...facts.kinds import CLUSTER, NATIVE_CLUSTER, NATIVE_POOL, NODE_POOL, STATEFUL_SET
from ...model.change import Change
from ...model.finding import Finding
from ...model.fix import Fix
from ...model.path import Path, covers
from ...model.resource import Resource
from ...model.rule import StackRule
from ...model.stack import Member, PlannedUpdate, Stack
from ...model.text import listing
from ...model.value import Value
from ..wording import EVERY_UPDATE, quoted_paths

_KINDS = (CLUSTER, NODE_POOL, NATIVE_CLUSTER, NATIVE_POOL, STATEFUL_SET)
# These follow the provider's default labels, and a preview does not show an edit to a default provider.
_FROM_THE_PROVIDER = ("effectiveLabels", "pulumiLabels", "terraformLabels")

_REORDER = Fix("write {lists:the list} in the order that GKE returned. That changes nothing in GKE.", when="For a list")
_UPGRADE = Fix(
    "upgrade pulumi-gcp to {release:the release with the fix} or later. "
    "If GKE's value is one that you want, you can add {paths:the field} to ignoreChanges until then.",
    when="For a case in the table",
)
_DECIDE = Fix(
    "to keep what is deployed, write it into the program, or add {paths:the field} to ignoreChanges. "
    "To undo it, run `pulumi up --refresh`. If the same update is planned after that, the diff will not end.",
    when="In a review",
)


def check(stack: Stack) -> Iterator[Finding]:
    for resource in stack.of_kind(*_KINDS):
        if update := stack.members[resource.urn].planned_update:
            yield from _unasked_update(stack, resource, update)
        elif not stack.preview and resource.kind in (CLUSTER, NODE_POOL):
            yield from _reordered(stack, resource)
            yield from _known_cases(stack, resource)


def _reordered(stack: Stack, resource: Resource) -> Iterator[Finding]:
    member, tree = stack.members[resource.urn], ordered_lists(resource.kind, resource.provider_version)
    pairs = (Change(_returned(member, written.path), written) for written in _lists_in(resource.inputs, tree))
    if changes := _still_to_tell(stack, resource, filter(_differs_only_in_order, pairs)):
        problem = (
            f"{EVERY_UPDATE} will show a change to {resource.label}. "
            f"GKE returned {_differences(changes)}, and the provider compares lists in order."
        )
        yield _finding(resource, problem, _REORDER.about(lists=listing(change.where for change in changes)), changes)


def _lists_in(block: Value, tree: Mapping[str, Any]) -> Iterator[Value]:
    """Those that the program sets, and whose order can matter."""
    for name in sorted(tree.keys() & block.raw_map.keys()):
        field, value = tree[name], block[name]
        if isinstance(field, OrderedList):
            texts = [element.text for element in value.elements()]
            if len(texts) > 1 and None not in texts and field.any_order_with not in texts:
                yield value
        else:
            for inner in value.elements() or [value]:
                yield from _lists_in(inner, field)


def _returned(member: Member, path: Path) -> Value:
    """Decodes one property, and not all of the outputs."""
    return member.output(str(path[0])).at(path[1:])


def _differs_only_in_order(change: Change) -> bool:
    returned, written = ([element.text or "" for element in side.elements()] for side in (change.old, change.new))
    return returned != written and sorted(returned) == sorted(written)


def _known_cases(stack: Stack, resource: Resource) -> Iterator[Finding]:
    for case in KNOWN_CASES if resource.kind is CLUSTER else ():
        if not case.since <= resource.provider_version < case.fixed_in:
            continue
        if (written := resource.inputs.at(case.path)).plain() != case.written:
            continue
        change = Change(_returned(stack.members[resource.urn], case.path), written)
        if change.old.plain() == case.returned and _still_to_tell(stack, resource, [change]):
            problem = (
                f"{EVERY_UPDATE} will show a change to {resource.label}. "
                f"GKE returned {_differences([change])}, and this version of the provider {case.why}."
            )
            fix = _UPGRADE.about(release=".".join(map(str, case.fixed_in)), paths=quoted_paths(case.path))
            yield _finding(resource, problem, fix, [change])


def _unasked_update(stack: Stack, resource: Resource, update: PlannedUpdate) -> Iterator[Finding]:
    if _is_edited(resource.inputs, *update.earlier_inputs):
        return
    paths = (path for path in update.paths if path and path[0] not in _FROM_THE_PROVIDER)
    named = (_change_at(path, update.deployed, resource.inputs) for path in paths)
    # Two hidden secrets look the same, so an edit to one cannot be ruled out.
    narrowed = (part for change in named if change.new.fully_known for part in list(_parts_of(change)) or [change])
    if changes := _still_to_tell(stack, resource, {change.path: change for change in narrowed}.values()):
        problem = (
            f"`pulumi up` will update {resource.label}, although its inputs did not change. "
            f"It is deployed with {_differences(changes)}. That is either drift or a diff that will not end."
        )
        fix = _DECIDE.about(paths=quoted_paths(*(change.path for change in changes)))
        yield _finding(resource, problem, fix, changes)


def _is_edited(written: Value, last: Value, refreshed: Value) -> bool:
    """The engine gives an ignored field its refreshed value, so each field may match either side."""
    if written.plain() in (last.plain(), refreshed.plain()):
        return False
    keys: Iterable[str | int]
    if written.is_map and last.is_map:
        keys = {key for side in (written, last) for key, _ in side.items()}
    elif written.is_list and len(written.elements()) == len(last.elements()):
        keys = range(len(written.elements()))
    else:
        return True
    return any(_is_edited(written[key], last[key], refreshed[key]) for key in keys)


def _change_at(path: Path, deployed: Value, written: Value) -> Change:
    """Stops at a list of plain values, which reads best whole, and at a secret, whose keys are secret too."""
    for key in path:
        holds_blocks = any(element.is_map for side in (deployed, written) for element in side.elements())
        if deployed.secret or written.secret or (isinstance(key, int) and not holds_blocks):
            break
        deployed, written = deployed[key], written[key]
    return Change(deployed, written)


def _parts_of(change: Change) -> Iterator[Change]:
    """The differences in what the program sets, for a provider that names only a whole block."""
    deployed, written = change.old, change.new
    is_open = not (deployed.secret or written.secret)
    if is_open and deployed.is_map and written.is_map:
        inner = [value for _, value in written.items() if not value.absent]
    elif is_open and written[0].is_map and len(deployed.elements()) == len(written.elements()):
        inner = written.elements()
    else:
        yield from [change] if deployed.plain() != written.plain() else []
        return
    for value in inner:
        yield from _parts_of(Change(deployed[value.path[-1]], value))


def _still_to_tell(stack: Stack, resource: Resource, changes: Iterable[Change]) -> list[Change]:
    """Less those that are ignored, or that another rule names."""
    others = [found for rule, found in stack.findings[resource.urn] if rule != RULE.name]
    return [
        change
        for change in changes
        if not resource.options.ignore_changes.covers_rewrite(change.path)
        and not any(_names(found, change.path) for found in others)
    ]


def _names(finding: Finding, field: Path) -> bool:
    """Advice on a whole block, such as not to have inline pools, does not tell of a difference inside it."""
    is_a_difference = finding.rewritten_by_gke or finding.replaces_by_itself
    return any(covers(field, path) or (is_a_difference and covers(path, field)) for path in finding.paths)


def _differences(changes: list[Change]) -> str:
    return listing("{} as {} where the program has {}".format(change.where, *change.show()) for change in changes)


def _finding(resource: Resource, problem: str, fix: Fix, changes: list[Change]) -> Finding:
    paths = tuple(change.path for change in changes)
    return Finding(resource.urn, problem, fix, paths=paths, rewritten_by_gke=resource.kind.family.is_bridged)


RULE = StackRule(
    name="endless-diff",
    description="A program that has not changed should plan no update.",
    severity="medium",
    tags=("gke", "state"),
    fixes=(_REORDER, _UPGRADE, _DECIDE),
    kinds=_KINDS,
    check=check,
    speaks_in="updates",
    reads_replacements=True,  # That puts it after every rule whose fields it leaves alone.
)

"""What most cases have on top, such as secret names, a second provider, an unknown block or a Helm Release.

A twist adds its resources to the deployed program. It returns an edit aimed at them, which is given the edited
program's resources by name.
"""

import copy
import random

from .nodes import Node, secret
from .shapes import (
    CHART,
    CLAIM,
    CLUSTER,
    CONFIG_MAP,
    GUARDED,
    GUARDED_IN_A_NAMESPACE,
    INSTALLED_CLAIM,
    NAMESPACE,
    POOL,
    RANDOM_ID,
    RELEASE,
    SECRET,
    SQL_INSTANCE,
    STATEFUL_SET,
)
from .sites import Sites

_KEYS = ("__main__.py", "__init__.py", "__version", "__meta")
_MAPS = (
    # The shape, its map, and what else the map must hold.
    *[(CONFIG_MAP, "data", {})] * 3,
    (SECRET, "data.secret", {}),
    (RANDOM_ID, "keepers", {}),
    (POOL, "nodeConfig.metadata", {"disable-legacy-endpoints": "true"}),
    (POOL, "nodeConfig.labels", {}),
    (CONFIG_MAP, "metadata.labels", {}),
)


def underscore_key(case):
    """A user's key that begins with `__` is edited, added or removed, or left alone."""
    shape, path, needed = case.chance.choice(_MAPS)
    node, key = case.add(shape), case.chance.choice(_KEYS)
    others = needed | ((node.get(path) or {}) if case.sometimes(0.7) else {})
    old, new = {key: "YQ=="}, {key: "Yg=="}
    before, after = case.chance.choice(((old, new), (old, new), ({}, new), (old, {}), (old, old)))
    node.put(path, others | before)
    _give_a_dependant(case, node)
    return lambda edited: edited[node.name].put(path, others | after)


def secret_name(case):
    """The name of an object or a pool is secret, or a pool's cluster is."""
    shape = case.chance.choice((POOL, POOL, CONFIG_MAP, *GUARDED_IN_A_NAMESPACE))
    cluster = (case.last(CLUSTER) or case.add(CLUSTER)) if shape is POOL else None
    node = case.add(shape)
    path = "cluster" if cluster and case.sometimes(0.6) else shape.name
    value = secret(node.get(path) if path == "cluster" else f"{node.name}-hush")
    node.put(path, value)
    _give_a_dependant(case, node)
    if path == "cluster" and case.sometimes(0.7):
        return _any_edit(case, cluster)
    if case.sometimes(0.8):
        return _any_edit(case, node)
    # The value stays and becomes a secret, which replaces nothing.
    plain = node.get(path)["secret"] if path == "cluster" else node.name
    node.put(path, plain)
    return lambda edited: edited[node.name].put(path, secret(plain))


def secret_namespace(case):
    """A Namespace's name is secret, or an object's namespace is, or both are."""
    sites = Sites(case)
    site = sites.first()
    namespace = sites.add_namespace(site)
    hides_name, hides_namespace = case.chance.choice(((True, False), (False, True), (True, True)))
    if hides_name:
        namespace.put(NAMESPACE.name, secret(namespace.name))
    occupant = sites.add_object(sites.second() if case.sometimes(0.25) else site)
    if hides_namespace:
        occupant.put("metadata.namespace", secret(occupant.get("metadata.namespace")))
    if case.sometimes(0.4):
        sites.add_object(site, outside=True).put("metadata.namespace", secret(f"{case.prefix}elsewhere"))
    return _any_edit(case, namespace)


def second_provider(case):
    """An object is on another provider than a Namespace of its namespace's name, and maybe on another cluster."""
    sites = Sites(case)
    first = sites.first()
    namespaces = [sites.add_namespace(first)]
    second = sites.second(with_namespace=case.sometimes(0.3))
    if case.sometimes(0.35):
        namespaces.append(sites.add_namespace(second))
    sites.add_object(second)
    if case.sometimes(0.3):
        sites.add_object(first)
    return _any_edit(case, case.chance.choice(namespaces))


def unknown_block(case):
    """A whole block comes out of an `apply` on a value that is replaced, so a preview sees nothing inside it."""
    source = case.add(RANDOM_ID)
    shape, block = case.chance.choice(((SQL_INSTANCE, "settings"), (SQL_INSTANCE, "settings"), (POOL, "nodeConfig")))
    node = case.add(shape)
    node.options.pop("ignore_changes", None)  # CLI 3.125 refuses a path into an unknown value.
    node.put(block, source.output(gives=copy.deepcopy(shape.inputs[block])))
    path, value = case.chance.choice([edit for edit in shape.edits if edit[0].startswith(f"{block}.")])

    def edit(edited):
        case.change(edited[source.name])
        edited[node.name].put(path.replace(block, f"{block}.gives"), value)

    return edit


def helm_release(case):
    """A Release has two claims. Its upgrade drops one, renames one or keeps both, or the Release itself is edited."""
    release = case.draft(RELEASE)
    case.keep(release)
    names = []
    for _ in range(2):
        claim = case.draft(INSTALLED_CLAIM)
        claim.inside, claim.is_of_a_chart = (release.name,), True
        case.before.append(claim)
        names.append(claim.name)
    release.put("values.claims", names)
    if case.sometimes(0.35):
        return _any_edit(case, release)
    kept = case.chance.choice((names[:1], [names[0], f"{names[1]}x"], names[::-1]))
    return lambda edited: edited[release.name].put("values.claims", kept)


def rendered_chart(case):
    """A chart has two claims. It may drop one, and a preview may not be able to render it, as a value is unknown."""
    source = case.add(RANDOM_ID)
    chart = Node(CHART, f"{case.prefix}chart", {"values": source.output()}, is_of_a_chart=True)
    case.before.append(chart)
    for _ in range(2):
        name = f"{case.prefix}{len(case.before)}"
        claim = Node(CLAIM, name, copy.deepcopy(CLAIM.inputs), {"parent": chart.name}, is_of_a_chart=True)
        claim.put(CLAIM.name, name)
        case.before.append(claim)
    is_unknown, drops_a_claim = case.chance.choice(((True, False), (True, False), (True, True), (False, True)))

    def edit(edited):
        if is_unknown:
            case.change(edited[source.name])
        if drops_a_claim:
            case.after.remove(edited[claim.name])

    return edit


def chart_with_a_namespace(case):
    """A chart that a preview cannot render has a Namespace, and may drop it. What is in that is declared outside."""
    source = case.add(RANDOM_ID)
    chart = Node(CHART, f"{case.prefix}chart", {"values": source.output()}, is_of_a_chart=True)
    occupant = Node(STATEFUL_SET, f"{case.prefix}{len(case.before)}", copy.deepcopy(STATEFUL_SET.inputs))
    case.before += [occupant, chart]
    for shape in (CONFIG_MAP, NAMESPACE):
        child = Node(shape, f"{case.prefix}{len(case.before)}", copy.deepcopy(shape.inputs), {"parent": chart.name})
        child.put(shape.name, child.name)
        child.is_of_a_chart = True
        case.before.append(child)
    occupant.put("metadata.namespace", child.name)
    occupant.inside, drops_it = (child.name,), case.sometimes(0.6)

    def edit(edited):
        case.change(edited[source.name])
        if drops_it:
            case.after.remove(edited[child.name])

    return edit


def drift_beside_an_edit(case):
    """A StatefulSet is edited in place. A refresh may find a change made by hand, which can replace it."""
    node, drift = case.add(STATEFUL_SET), case.chance.choice((("spec.serviceName", "by-hand"), ("spec.replicas", 1)))
    node.options.pop("ignore_changes", None)

    def edit(edited):
        edited[node.name].put("spec.minReadySeconds", 5)
        if case.refreshes:
            case.drift[node.name] = drift

    return edit


def new_replace_on_changes(case):
    """An edit in place comes with a replaceOnChanges, which no policy is shown. It may not cover the edit."""
    shape, path, value = case.chance.choice(((STATEFUL_SET, "spec.minReadySeconds", 5), (POOL, "nodeCount", 2)))
    node, watched = case.add(shape), case.chance.choice((path, path, "*", "unedited"))

    def edit(edited):
        edited[node.name].put(path, value)
        edited[node.name].options["replace_on_changes"] = [watched]

    return edit


def differs_from_its_preview(case):
    """A preview gets the deployed value of one field, and the update another."""
    shape, path, deployed, updated = case.chance.choice(
        (
            (SQL_INSTANCE, "settings.collation", "en_US.UTF8", "C"),
            (SQL_INSTANCE, "settings.tier", "db-f1-micro", "db-g1-small"),
            (STATEFUL_SET, "spec.serviceName", "a", "b"),
            (STATEFUL_SET, "spec.minReadySeconds", 1, 5),
        )
    )
    node = case.add(shape)
    node.put(path, deployed)
    return lambda edited: edited[node.name].put(path, {"previewed": deployed, "updated": updated})


def _give_a_dependant(case, node):
    if not node.shape.guarded:
        dependant = case.add(case.pick(GUARDED))
        dependant.put(case.chance.choice(dependant.shape.slots), node.output())


def _any_edit(case, node):
    edit = case.chance.choice((case.remove, case.remove, case.rename, case.force, case.move, case.change))
    return lambda edited: edit(edited[node.name])


SHARES = {
    None: 36,
    underscore_key: 6,
    secret_name: 5,
    secret_namespace: 4,
    second_provider: 9,
    unknown_block: 10,
    helm_release: 10,
    rendered_chart: 8,
    chart_with_a_namespace: 4,
    drift_beside_an_edit: 6,
    new_replace_on_changes: 4,
    differs_from_its_preview: 5,
}


def draw_twist(seed):
    """The seed's twist, or None, and the stream that it came from. A case with no twist owes nothing to that stream."""
    stream = random.Random(f"twist {seed}")
    return stream.choices(list(SHARES), SHARES.values())[0], stream

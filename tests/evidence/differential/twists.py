"""What a minority of the cases have on top: `__` keys, secret names, or a second Kubernetes provider.

A twist adds its resources to the deployed program. It returns an edit aimed at them, which is given the edited
program's resources by name.
"""

import random

from .nodes import secret
from .shapes import CLUSTER, CONFIG_MAP, GUARDED, GUARDED_IN_A_NAMESPACE, NAMESPACE, POOL, RANDOM_ID, SECRET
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


def _give_a_dependant(case, node):
    if not node.shape.guarded:
        dependant = case.add(case.pick(GUARDED))
        dependant.put(case.chance.choice(dependant.shape.slots), node.output())


def _any_edit(case, node):
    edit = case.chance.choice((case.remove, case.remove, case.rename, case.force, case.move, case.change))
    return lambda edited: edit(edited[node.name])


SHARES = {None: 70, underscore_key: 8, secret_name: 6, secret_namespace: 5, second_provider: 11}


def draw_twist(seed):
    """The seed's twist, or None, and the stream that it came from. A case with no twist owes nothing to that stream."""
    stream = random.Random(f"twist {seed}")
    return stream.choices(list(SHARES), SHARES.values())[0], stream

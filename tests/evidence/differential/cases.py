"""Makes one random case: a small deployed program, and an edited one."""

import copy
import json
import random
from dataclasses import dataclass, field

from .shapes import CLUSTER, GCP_PROVIDER, NAMESPACE, POOL, PROVIDER, SHAPES, Shape


@dataclass
class Node:
    shape: Shape
    name: str
    inputs: dict
    options: dict = field(default_factory=dict)
    inside: str | None = None
    """The cluster or the Namespace that it cannot outlive."""

    def as_json(self):
        return {"type": self.shape.type, "output": self.shape.output, "name": self.name} | {
            "inputs": self.inputs,
            "options": self.options,
        }

    def get(self, path):
        value = self.inputs
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def put(self, path, value):
        *parents, last = path.split(".")
        holder = self.inputs
        for key in parents:
            holder = holder.setdefault(key, {})
        holder[last] = value

    def output(self, **more):
        return {"of": self.name, "output": self.shape.output, **more}


def kubeconfig(host):
    clusters = [{"name": "a", "cluster": {"server": f"https://{host}.invalid"}}]
    return json.dumps(
        {"current-context": "a", "contexts": [{"name": "a", "context": {"cluster": "a"}}], "clusters": clusters}
    )


class Case:
    def __init__(self, number, cli, shapes=SHAPES):
        """An option is used only on a CLI that records it in the state. docs/guards.md says what the others hide."""
        self._chance, self._cli, self.prefix = random.Random(number), cli, f"c{number}-"
        self.before, self.tainted, self.replaced = [], [], []
        count = self._chance.randint(2, 7)
        guarded = [shape for shape in shapes if shape.guarded]
        for choices in (*[shapes] * (count - 1), guarded):
            self._add(self._chance.choices(choices, [shape.weight for shape in choices])[0])
        self.after = copy.deepcopy(self.before)
        for _ in range(self._chance.choice((1, 1, 2))):
            self._edit()

    def _sometimes(self, share):
        return self._chance.random() < share

    def _last(self, shape):
        return next((node for node in reversed(self.before) if node.shape == shape), None)

    def _add(self, shape):
        node = Node(shape, f"{self.prefix}{len(self.before)}", copy.deepcopy(shape.inputs))
        if shape.name and self._sometimes(0.7):
            node.put(shape.name, node.name)
        sources = [one for one in self.before if one.shape.output]
        for _ in range(self._chance.choice((0, 1, 1, 1, 2)) if sources and shape.slots else 0):
            node.put(self._chance.choice(shape.slots), self._chance.choice(sources).output())
        if shape is POOL and self._sometimes(0.1):
            node.put("nodeConfig.labels.token", {"secret": "hush"})
        self._place(node)
        self._give_options(node)
        if node.inside:  # A literal name does not wait for what it names.
            node.options["depends_on"] = [node.inside]
        self.before.append(node)

    def _place(self, node):
        cluster, provider, namespace = map(self._last, (CLUSTER, PROVIDER, NAMESPACE))
        if node.shape is POOL and cluster:
            node.inputs["cluster"], node.inside = self._name_of(cluster), cluster.name
        elif node.shape is PROVIDER:
            text = cluster.output(within=kubeconfig("@")) if cluster else kubeconfig(node.name)
            node.inputs["kubeconfig"] = {"secret": text} if self._sometimes(0.3) else text
            node.inside = cluster and cluster.name
            if self._sometimes(0.4):
                node.inputs["clusterIdentifier"] = cluster.output() if cluster else node.name
        elif node.shape.type.startswith("kubernetes:"):
            if provider:
                node.options["provider"] = provider.name
            is_namespaced = node.inputs["kind"] not in ("Namespace", "PersistentVolume", "StorageClass")
            if is_namespaced and namespace and namespace.options.get("provider") == node.options.get("provider"):
                node.put("metadata.namespace", self._name_of(namespace))
                node.inside = namespace.name

    def _name_of(self, node):
        return node.name if node.get(node.shape.name) and self._sometimes(0.5) else node.output()

    def _give_options(self, node):
        others = [one.name for one in self.before]
        paths = [path.removesuffix(".secret.a") for path, _ in node.shape.edits]
        options = {"delete_before_replace": (0.2, self._sometimes(0.75)), "retain_on_delete": (0.05, True)}
        if paths:
            path = self._chance.choice(paths)
            options["ignore_changes"] = (0.08, [path.partition(".")[0] if node.get(path) is None else path])
            if self._cli >= (3, 163):
                options["replace_on_changes"] = (0.1, [self._chance.choice(("*", *paths, *node.shape.slots))])
        if others:
            options["depends_on"] = (0.15, [self._chance.choice(others)])
            options["deleted_with"] = (0.05, self._chance.choice(others))
            if self._cli >= (3, 207):
                options["replace_with"] = (0.08, [self._chance.choice(others)])
        node.options |= {name: value for name, (share, value) in options.items() if self._sometimes(share)}

    def _edit(self):
        # The earlier a resource, the more can hang on it.
        node = min(self._chance.choices(self.after, k=2), key=self.after.index)
        edits = {self._change: 60, self._rename: 8, self._remove: 10, self._move: 8, self._force: 8, self._reroute: 4}
        self._chance.choices(list(edits), edits.values())[0](node)

    def _change(self, node):
        if node.shape is PROVIDER:
            node.inputs["kubeconfig"] = kubeconfig("moved")
        elif node.shape.edits:
            node.put(*self._chance.choice(node.shape.edits))

    def _rename(self, node):
        if node.shape.name:
            node.put(node.shape.name, f"{node.name}x")

    def _remove(self, node):
        if len(self.after) > 1:
            self.after.remove(node)
            self._redirect(node.name, None)

    def _move(self, node):
        """A new logical name, with or without an alias."""
        if not node.name.endswith("n"):
            old, node.name = node.name, f"{node.name}n"
            if self._sometimes(0.6):
                node.options["aliases"] = [old]
            self._redirect(old, node.name)

    def _force(self, node):
        if not node.name.endswith("n"):
            (self.tainted if self._cli >= (3, 192) and self._sometimes(0.5) else self.replaced).append(node.name)

    def _reroute(self, node):
        """Onto an explicit GCP provider, which every case shares."""
        if node.shape.type.startswith("gcp:"):
            node.options["provider"] = SHARED_PROVIDER.name

    def _redirect(self, old, new):
        def redirected(value):
            if isinstance(value, dict) and value.get("of") == old:
                return value | {"of": new} if new else value.get("within", "@").replace("@", old)
            return {key: redirected(item) for key, item in value.items()} if isinstance(value, dict) else value

        for node in self.after:
            node.inputs = redirected(node.inputs)
            for name, value in list(node.options.items()):
                if value in (old, [old]) and name != "aliases":
                    del node.options[name]
                    if new:
                        node.options[name] = new if value == old else [new]


SHARED_PROVIDER = Node(GCP_PROVIDER, "google", GCP_PROVIDER.inputs)

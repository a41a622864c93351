"""Makes one random case: a small deployed program, and an edited one."""

import copy
import random

from .nodes import Node, is_secret, kubeconfig, secret
from .shapes import CLUSTER, GCP_PROVIDER, NAMESPACE, POOL, PROVIDER, SHAPES
from .twists import draw_twist


class Case:
    def __init__(self, number, cli, refreshes=False, shapes=SHAPES):
        """An option is used only on a CLI that records it in the state. docs/limits.md says what the others hide."""
        self.chance, self._cli, self.prefix = random.Random(number), cli, f"c{number}-"
        self.refreshes = refreshes
        self.before, self.tainted, self.replaced = [], [], []
        count = self.chance.randint(2, 7)
        guarded = [shape for shape in shapes if shape.guarded]
        for choices in (*[shapes] * (count - 1), guarded):
            self.add(self.pick(choices))
        self.twist, second_stream = draw_twist(number)
        if self.twist:
            self.chance = second_stream
            aimed_edit = self.twist(self)
        self.after = copy.deepcopy(self.before)
        self.drift = {}
        if refreshes:
            self._drift(random.Random(f"drift {number}"))
        if self.twist:
            aimed_edit({node.name: node for node in self.after})
        for _ in range(self.chance.choice((0, 1) if self.twist else (1, 1, 2))):
            self._edit()

    def _drift(self, chance):
        """Someone changes a field in GCP. Half the time the program is edited to match, which replaces nothing."""
        nodes = [node for node in self.after if node.shape.type.startswith("gcp:") and node.shape.edits]
        if nodes and chance.random() < 0.6:
            node = chance.choice(nodes)
            self.drift[node.name] = chance.choice(node.shape.edits)
            if chance.random() < 0.5:
                node.put(*self.drift[node.name])

    @property
    def drift_is_adopted(self):
        """On purpose, or by an edit that happens to be the same."""
        drifted = copy.deepcopy([node for node in self.after if node.name.removesuffix("n") in self.drift])
        for node in drifted:  # An unknown block counts as what it turns out to be.
            node.inputs |= {
                key: one["gives"] for key, one in node.inputs.items() if isinstance(one, dict) and "gives" in one
            }
        for node in (matching := copy.deepcopy(drifted)):
            node.put(*self.drift[node.name.removesuffix("n")])
        return bool(drifted) and [node.inputs for node in matching] == [node.inputs for node in drifted]

    def pick(self, shapes):
        return self.chance.choices(shapes, [shape.weight for shape in shapes])[0]

    def sometimes(self, share):
        return self.chance.random() < share

    def last(self, shape):
        return next((node for node in reversed(self.before) if node.shape == shape), None)

    def add(self, shape):
        node = self.draft(shape)
        self._place(node)
        return self.keep(node)

    def draft(self, shape):
        """The next resource, which is not yet in any cluster or Namespace."""
        node = Node(shape, f"{self.prefix}{len(self.before)}", copy.deepcopy(shape.inputs))
        if shape.name and self.sometimes(0.7):
            node.put(shape.name, node.name)
        sources = [earlier for earlier in self.before if earlier.shape.output]
        for _ in range(self.chance.choice((0, 1, 1, 1, 2)) if sources and shape.slots else 0):
            node.put(self.chance.choice(shape.slots), self.chance.choice(sources).output())
        if shape is POOL and self.sometimes(0.1):
            node.put("nodeConfig.labels.token", secret("hush"))
        return node

    def keep(self, node):
        self._give_options(node)
        if node.inside:  # A literal name does not wait for what it names.
            node.options["depends_on"] = [node.inside[0]]
        self.before.append(node)
        return node

    def _place(self, node):
        cluster, provider, namespace = map(self.last, (CLUSTER, PROVIDER, NAMESPACE))
        if node.shape is POOL and cluster:
            node.inputs["cluster"], node.inside = self._name_of(cluster), (cluster.name,)
        elif node.shape is PROVIDER:
            text = cluster.output(within=kubeconfig("@")) if cluster else kubeconfig(node.name)
            node.inputs["kubeconfig"] = secret(text) if self.sometimes(0.3) else text
            node.inside = (cluster.name,) if cluster else ()
            if self.sometimes(0.4):
                node.inputs["clusterIdentifier"] = cluster.output() if cluster else node.name
        elif node.shape.type.startswith("kubernetes:"):
            if provider:
                node.options["provider"] = provider.name
            is_namespaced = node.inputs["kind"] not in ("Namespace", "PersistentVolume", "StorageClass")
            if is_namespaced and namespace and namespace.options.get("provider") == node.options.get("provider"):
                node.put("metadata.namespace", self._name_of(namespace))
                node.inside = (namespace.name,)

    def _name_of(self, node):
        return node.name if node.get(node.shape.name) and self.sometimes(0.5) else node.output()

    def _give_options(self, node):
        others = [earlier.name for earlier in self.before]
        paths = [path.removesuffix(".secret.a") for path, _ in node.shape.edits]
        options = {"delete_before_replace": (0.2, self.sometimes(0.75)), "retain_on_delete": (0.05, True)}
        if paths:
            path = self.chance.choice(paths)
            options["ignore_changes"] = (0.08, [path.partition(".")[0] if node.get(path) is None else path])
            if self._cli >= (3, 163):
                options["replace_on_changes"] = (0.1, [self.chance.choice(("*", *paths, *node.shape.slots))])
        if others:
            options["depends_on"] = (0.15, [self.chance.choice(others)])
            options["deleted_with"] = (0.05, self.chance.choice(others))
            if self._cli >= (3, 207):
                options["replace_with"] = (0.08, [self.chance.choice(others)])
        node.options |= {name: value for name, (share, value) in options.items() if self.sometimes(share)}

    def _edit(self):
        # The earlier a resource, the more can hang on it.
        editable = [node for node in self.after if not node.is_of_a_chart]
        node = min(self.chance.choices(editable, k=2), key=self.after.index)
        edits = {self.change: 60, self.rename: 8, self.remove: 10, self.move: 8, self.force: 8, self._reroute: 4}
        self.chance.choices(list(edits), edits.values())[0](node)

    def change(self, node):
        if node.shape is PROVIDER:
            moved = {"kubeconfig": kubeconfig("moved"), "context": "moved"}
            node.inputs |= {name: value for name, value in moved.items() if name in node.inputs}
        elif node.shape.edits:
            node.put(*self.chance.choice(node.shape.edits))

    def rename(self, node):
        if node.shape.name:
            name = f"{node.name}x"
            node.put(node.shape.name, secret(f"{name}-hush") if is_secret(node.get(node.shape.name)) else name)

    def remove(self, node):
        if sum(not other.is_of_a_chart for other in self.after) > 1:
            self.after.remove(node)
            self._redirect(node.name, None)

    def move(self, node):
        """A new logical name, with or without an alias."""
        if not node.name.endswith("n"):
            old, node.name = node.name, f"{node.name}n"
            if self.sometimes(0.6):
                node.options["aliases"] = [old]
            self._redirect(old, node.name)

    def force(self, node):
        if not node.name.endswith("n"):
            (self.tainted if self._cli >= (3, 192) and self.sometimes(0.5) else self.replaced).append(node.name)

    def _reroute(self, node):
        """Onto an explicit GCP provider, which every case shares."""
        if node.shape.type.startswith("gcp:"):
            node.options["provider"] = SHARED_PROVIDER.name

    def _redirect(self, old, new):
        def redirected(value):
            if isinstance(value, dict) and value.get("of") == old:
                literal = value.get("gives") or value.get("within", "@").replace("@", old)
                return value | {"of": new} if new else literal
            return {key: redirected(item) for key, item in value.items()} if isinstance(value, dict) else value

        for node in self.after:
            node.inputs = redirected(node.inputs)
            for name, value in list(node.options.items()):
                if value in (old, [old]) and name != "aliases":
                    del node.options[name]
                    if new:
                        node.options[name] = new if value == old else [new]


SHARED_PROVIDER = Node(GCP_PROVIDER, "google", GCP_PROVIDER.inputs)

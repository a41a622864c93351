"""Up to two Kubernetes providers, and one namespace name on them. It knows which cluster each provider reaches.

A cluster has one word for its context, its server and its clusterIdentifier. So two providers that give different
values for one of those never reach one cluster.
"""

from typing import NamedTuple

from .nodes import Node, kubeconfig, secret
from .shapes import CLUSTER, GUARDED_IN_A_NAMESPACE, NAMESPACE, PROVIDER

AMBIENT, MANAGED = "ambient", "@"
"""The cluster that a provider with no settings reaches, and the case's own, whose name is an output."""


class Site(NamedTuple):
    provider: Node | None
    """None for the default one."""
    cluster: str


class Sites:
    def __init__(self, case):
        self._case, self._managed = case, case.last(CLUSTER)
        here = case.chance.choice((AMBIENT, MANAGED if self._managed else AMBIENT, f"{case.prefix}here"))
        self._clusters = [here, f"{case.prefix}there"]
        if case.sometimes(0.3):
            self._clusters.reverse()
        self._namespaces, self._name, self._has_default = [], None, False

    def first(self):
        return self._site(self._clusters[0])

    def second(self, with_namespace=False):
        """`with_namespace` has the provider name the namespace for its objects."""
        cluster = self._clusters[self._case.sometimes(0.35)]
        return self._site(cluster, self._reference(cluster) if with_namespace else None)

    def add_namespace(self, site):
        node = self._draft(NAMESPACE, site)
        self._name = self._name or node.name
        node.put(NAMESPACE.name, self._name)
        self._namespaces.append((node, site.cluster))
        return self._case.keep(node)

    def add_object(self, site, outside=False):
        """A guarded object. It is in those Namespaces that are on its cluster, whichever provider manages them."""
        node = self._draft(self._case.pick(GUARDED_IN_A_NAMESPACE), site)
        if not outside and not (site.provider and "namespace" in site.provider.inputs):
            node.put("metadata.namespace", self._reference(site.cluster))
        self._case.keep(node)
        if not outside:
            node.inside = tuple(namespace.name for namespace in self._namespaces_on(site.cluster))
        if node.inside and self._case.sometimes(0.5):
            node.options["depends_on"] = [node.inside[-1]]
        return node

    def _namespaces_on(self, cluster):
        return [node for node, its_cluster in self._namespaces if its_cluster == cluster]

    def _reference(self, cluster):
        namespaces = self._namespaces_on(cluster)
        return namespaces[-1].output() if namespaces and self._case.sometimes(0.3) else self._name

    def _draft(self, shape, site):
        node = self._case.draft(shape)
        if site.provider:
            node.options["provider"] = site.provider.name
        return node

    def _site(self, cluster, namespace=None):
        case = self._case
        if cluster == AMBIENT and not namespace and not self._has_default and case.sometimes(0.7):
            self._has_default = True
            return Site(None, cluster)
        node = case.draft(PROVIDER)
        for name, text in self._settings(cluster).items():
            node.inputs[name] = self._managed.output(within=text) if MANAGED in text else text
        if namespace:
            node.inputs["namespace"] = namespace
        for name in ("kubeconfig", "context", "namespace"):
            if name in node.inputs and case.sometimes(0.3):
                node.inputs[name] = secret(node.inputs[name])
        if cluster == MANAGED:
            node.inside = (self._managed.name,)
        return Site(case.keep(node), cluster)

    def _settings(self, cluster):
        ways = [{"kubeconfig": kubeconfig(cluster)}, {"context": cluster}] * 2
        if MANAGED not in self._clusters:  # One file for both clusters.
            ways.append({"kubeconfig": kubeconfig(*self._clusters), "context": cluster})
        if cluster == AMBIENT:
            ways.append({})
        return self._case.chance.choice(ways) | ({"clusterIdentifier": cluster} if self._case.sometimes(0.3) else {})

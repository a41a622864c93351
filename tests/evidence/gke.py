"""Deploys to the fake GKE with the real provider, and asks the pack about the same inputs."""

import copy
import functools
import operator
from contextlib import ExitStack

from policies.model.path import parse_path
from policies.model.value import Value
from sandbox import loopback
from sandbox.fake_gke import FakeGke
from sandbox.terraform.provider import running

from ..builders import declare

TYPES = {"Cluster": "gcp:container/cluster:Cluster", "NodePool": "gcp:container/nodePool:NodePool"}


class Gke(ExitStack):
    def __init__(self, binary, release):
        super().__init__()
        self.release, self._binary = release, binary
        self.fake = FakeGke()
        self.api = self.enter_context(loopback.serving(self.fake))
        self.provider = self.enter_context(running(binary, self.api))

    def refresh(self, kind, state):
        """In a process of its own, as a later run would be: the provider caches what it has read."""
        with running(self._binary, self.api) as provider:
            return provider.refresh(kind, state)

    def plan(self, kind, state, inputs, ignore=()):
        """An ignored path takes the state's value, which is what dropping its diff amounts to."""
        inputs = copy.deepcopy(inputs)
        for path in map(parse_path, ignore):
            functools.reduce(operator.getitem, path[:-1], inputs)[path[-1]] = Value(state).at(path).plain()
        return self.provider.plan(kind, state, inputs)

    def declared(self, kind, inputs, **options):
        return declare(TYPES[kind], inputs["name"], inputs, sdk=self.release, **options)

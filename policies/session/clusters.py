"""Answers the plan's questions to clusters. Each is asked once in a run, whichever preview or update needs it."""

from dataclasses import replace
from pathlib import Path

from ..inputs.cluster.kubectl import ClusterError, NotThereError, connecting
from ..inputs.cluster.questions import ClusterQueries
from ..model.cluster import ClusterRequest, ClusterView, Connection, ReadFailure, connection_of
from ..model.doubt import DoubtCause
from ..model.guarded_types import GuardedTypes
from ..model.prior import Deployed
from ..model.resource import Resource

_AWAITED = ClusterView(failure=ReadFailure(DoubtCause.PROVIDER_AWAITED))


class ClusterReader:
    """Reads clusters for one run, and knows which providers an answer is still waiting for."""

    def __init__(self, types: GuardedTypes, program_folder: Path | None) -> None:
        self._types, self._folder = types, program_folder
        self._questioners: dict[Connection, ClusterQueries] = {}
        self._answers: dict[tuple[Connection, str], ClusterView] = {}
        self._unreachable: dict[Connection, ClusterView] = {}
        self._registered: dict[str, Connection] = {}
        self._awaited: set[str] = set()

    def note_provider(self, provider: Resource) -> bool:
        """Take the real settings of a provider that has registered. Return whether a question was waiting for them."""
        if provider.urn not in self._registered and (connection := connection_of(provider.inputs)):
            self._registered[provider.urn] = connection
            return provider.urn in self._awaited
        return False

    def answer(self, request: ClusterRequest) -> ClusterView:
        connection, holder = request
        awaited = "" if connection.awaited_provider in self._registered else connection.awaited_provider
        connection = self._registered.get(connection.awaited_provider, connection)
        view = self._read_once(connection, holder) if connection.own_context_for or not awaited else _AWAITED
        if awaited and view.failure:
            self._awaited.add(awaited)
            return _AWAITED
        return view._replace(objects=tuple(replace(one, holder=holder) for one in view.objects)) if holder else view

    def _read_once(self, connection: Connection, holder: Deployed | None) -> ClusterView:
        key = connection, f"{holder.urn} {holder.id}" if holder else ""
        if key not in self._answers:
            self._answers[key] = self._unreachable.get(connection) or self._read(connection, holder)
        return self._answers[key]

    def _read(self, connection: Connection, holder: Deployed | None) -> ClusterView:
        questioner = self._questioners.setdefault(connection, ClusterQueries(self._types))
        try:
            with connecting(connection, self._folder) as kubectl:
                return questioner.read_contents(kubectl, holder) if holder else questioner.read_workloads(kubectl)
        except NotThereError:
            return ClusterView(failure=ReadFailure(DoubtCause.NO_ROUTE, "it changed while it was being read"))
        except ClusterError as error:
            view = ClusterView(failure=error.failure)
            if error.failure.why is DoubtCause.NO_ROUTE:  # Each further Namespace would wait as long again.
                self._unreachable[connection] = view
            return view

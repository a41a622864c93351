"""The witness at the end of a run: the outputs, whose ids show whether a resource is kept or created anew."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from ...facts.engine import CASCADE_READS_OPTIONS, STATE_MIGRATIONS
from ...facts.kinds import KUBERNETES_PROVIDER, kind_of
from ...facts.version import parse_version
from ...model.change_set import Answer
from ...model.doubt import Doubt, DoubtCause, SettledBy
from ...model.prior import Deployed
from ...model.resource import Resource
from ...model.stack import Member, StackSnapshot
from ...model.value import Value
from ..context import PlanContext
from ..diff.edits import find_edits
from ..helm.installed import find_objects_dropped_in_the_update
from ..merge import Evidence, evidence_of_a_doubt
from ..reach.effects import Effect, Fate
from .unknown_blocks import find_blocks_left_for_the_update
from .witness import StackWitness, find_fields_known_in_a_preview


class OutputsWitness(StackWitness):
    def __init__(self, context: PlanContext, stack: StackSnapshot) -> None:
        super().__init__(context, stack)
        self._kept: dict[Deployed, bool | None] = {}

    def testify(self, context: PlanContext, old: Deployed, new: Resource) -> Sequence[Evidence]:
        is_kept, is_updated = self.is_kept(old), self.is_updated(old)
        if is_kept:
            return [Evidence(Answer.SAFE, knew=find_fields_known_in_a_preview(new), is_updated=is_updated)]
        # A new id does not say which field brought it about.
        return [Evidence(Answer.UNKNOWN if is_kept is None else Answer.LOST, is_updated=is_updated)]

    def is_updated(self, old: Deployed) -> bool | None:
        """A preview has the objects of a Release only if it leaves that alone."""
        return not self.is_kept(old) if old.kind.family.installs_objects else None

    def has_left(self, old: Deployed) -> bool:
        return (old.is_leftover or not self.successor(old.urn)) and not self.context.engine.skips(old.urn)

    def find_further_evidence(self) -> Sequence[Evidence]:
        return list(self._without_uid() if self.context.engine.preview else self._dropped())

    def _without_uid(self) -> Iterator[Evidence]:
        """Doubt each edited object that the state gives no way to judge.

        Before CLI 3.163 the state has no replaceOnChanges. Under a refresh it lacks the drift, and as a preview with
        read-only credentials looks the same, that doubt is left for the update.
        """
        engine, progress = self.context.engine, self.context.progress
        hides_options = engine.version < CASCADE_READS_OPTIONS
        for old, declared in progress.declared.items() if hides_options or engine.refreshes else ():
            if old.guarded and old not in progress.gone and self._has_lost_its_uid(old, declared):
                doubt = Doubt(old, declared.urn, DoubtCause.NO_UID)
                doubt = doubt if hides_options else doubt._replace(settled_by=SettledBy.UPDATE)
                yield evidence_of_a_doubt(doubt, [Effect(old, Fate.DELETED, certain=False)])

    def _dropped(self) -> Iterator[Evidence]:
        for old in self.context.prior.resources.values():
            if old.kind.family.installs_objects and (member := self.successor(old.urn)):
                yield from find_objects_dropped_in_the_update(self.context, old, member)

    def is_kept(self, old: Deployed) -> bool | None:
        old = old.owner
        if old not in self._kept:
            member = self.successor(old.urn)
            self._kept[old] = self._is_kept(old, member) if member else None
        return self._kept[old]

    def _awaits_a_block(self, old: Deployed) -> bool:
        declared = self.context.progress.declared.get(old)
        return declared is not None and bool(find_blocks_left_for_the_update(self.context, old, declared))

    def _has_lost_its_uid(self, old: Deployed, declared: Resource) -> bool:
        would_have_one = not declared.unchecked and declared.inputs.fully_known and _previews_on_server(declared)
        if not (old.kind.family.has_uid and would_have_one):
            return False
        return self.is_kept(old) is None and bool(old.outputs["metadata"]["uid"].text)

    def moved_to(self, old: Deployed) -> Member | None:
        """The new resource that has this one's id or uid, if a state migration can have put it there."""
        if self.context.engine.version < STATE_MIGRATIONS:
            return None
        identity = old.outputs["metadata"]["uid"].text if old.kind.family.has_uid else old.id
        member = self._newcomers_by_identity.get(identity or "")
        provider = self.context.prior.resources.get(old.provider)
        return None if member is None or (old.kind.family.has_uid and _overwrites(provider)) else member

    @cached_property
    def newcomers(self) -> list[Member]:
        """The clusters, pools, Namespaces and guarded objects that the state lacks."""
        prior = self.context.prior
        return [
            member
            for urn, member in sorted(self.stack.members.items())
            if urn not in prior.resources
            and ((kind := kind_of(member.type)).guarded or kind.holds_others or kind.store)
            and not any(known in prior.resources or known in prior.only_read for known in (urn, *member.aliases))
        ]

    @cached_property
    def _newcomers_by_identity(self) -> dict[str, Member]:
        identities = ((new.output("metadata")["uid"].text or new.output("id").text, new) for new in self.newcomers)
        return {identity: member for identity, member in identities if identity}

    @cached_property
    def _by_provider(self) -> dict[str, list[Deployed]]:
        found = defaultdict(list)
        for managed in self.context.prior.resources.values():
            found[managed.provider].append(managed)
        return found

    def _is_kept(self, old: Deployed, member: Member) -> bool | None:
        if old.kind is KUBERNETES_PROVIDER:  # Had it moved, nothing on it would be kept.
            return (
                any(self.is_kept(managed) for managed in self._by_provider[old.urn] if managed.kind is not old.kind)
                or None
            )
        if old.kind.family.has_uid:
            return self._object_is_kept(old, member)
        if old.kind.family.installs_objects:  # A preview knows these only of a Release that it leaves alone.
            return (self.context.engine.preview and member.output("resourceNames").is_map) or None
        identifier, declared = member.output("id"), self.context.progress.declared.get(old)
        if identifier.unknown or identifier.text == "":
            return False if self.context.engine.preview and not self._awaits_a_block(old) else None
        if identifier.text == old.id:
            return True
        is_comparable = identifier.text and member.urn == old.urn and declared and declared.inputs.fully_known
        return False if is_comparable else None

    def _object_is_kept(self, old: Deployed, member: Member) -> bool | None:
        before, after = old.outputs, member.output("metadata")
        uid = before["metadata"]["uid"].text
        if before["metadata"]["uid"].unknown and self.context.engine.preview:
            # The old one is encrypted, but only an object that is there already has a version.
            is_there = bool(after["resourceVersion"].text)
            return (is_there and not _overwrites(self.context.prior.resources.get(old.provider))) or None
        if not uid or not after.is_map:
            return None
        if after["uid"].text == uid:
            provider = self.context.prior.resources.get(old.provider)
            return not (_overwrites(provider) and _has_new_manager(before, after))
        if after["uid"].text:
            return False
        if not self.context.engine.preview:
            return None
        # An update has no uid either, if its inputs hold an unknown or the credentials may not try it out.
        names = before["metadata"]["name"].text, after["name"].text
        declared = self.context.progress.declared.get(old)
        is_renamed = all(names) and names[0] != names[1]
        return False if is_renamed or (declared and _needs_no_update(old, declared)) else None


def is_deployed(member: Member) -> bool:
    """In a preview. The API server gives a uid even to an object that it only tries out, but no version."""
    return bool(member.output("metadata")["resourceVersion"].text or member.output("id").text)


def _needs_no_update(old: Deployed, declared: Resource) -> bool:
    inputs = old.inputs
    if old.failed_to_start or any(find_edits(inputs, declared.inputs)):
        return False
    live = old.outputs
    leaves = (leaf for leaf in inputs.walk() if not leaf.is_map and not leaf.is_list and not leaf.empty)
    return all(live.at(leaf.path).plain() == leaf.plain() for leaf in leaves)


def _previews_on_server(resource: Resource) -> bool:
    return resource.provider_version >= (4,) and resource.settings["enableServerSideApply"].flag is not False


def _overwrites(provider: Deployed | None) -> bool:
    """Whether the provider creates an object by applying it, and so returns the uid of one that is there already."""
    settings = provider.inputs if provider else Value()
    return settings["upsertExistingObjects"].flag is True or parse_version(settings["version"].text) < (4, 29)


def _has_new_manager(before: Value, metadata: Value) -> bool:
    """Each creation applies under a field manager of its own."""
    known = {entry["manager"].text for entry in before["metadata"]["managedFields"].elements()}
    known.add(before["__fieldManager"].text)
    managers = (entry["manager"].text or "" for entry in metadata["managedFields"].elements())
    return any(manager.startswith("pulumi-kubernetes-") and manager not in known for manager in managers)

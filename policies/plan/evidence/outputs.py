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
    """The witness that compares the stack's outputs at the end of a preview or an update with the prior state."""

    def __init__(self, context: PlanContext, stack: StackSnapshot) -> None:
        super().__init__(context, stack)
        self._kept: dict[Deployed, bool | None] = {}

    def testify(self, context: PlanContext, old: Deployed, new: Resource) -> Sequence[Evidence]:
        """Return the evidence Safe if the outputs show the resource kept, Lost if created anew, or else Unknown.

        It is always one piece, with no loss attached. Each says whether a Release is updated, and Safe holds only for
        the fields that a preview knew.
        """
        is_kept, is_updated = self.is_kept(old), self.is_updated(old)
        if is_kept:
            return [Evidence(Answer.SAFE, knew=find_fields_known_in_a_preview(new), is_updated=is_updated)]
        # A new id does not say which field brought it about.
        return [Evidence(Answer.UNKNOWN if is_kept is None else Answer.LOST, is_updated=is_updated)]

    def is_updated(self, old: Deployed) -> bool | None:
        """Say whether the engine may update a Release, or return None for any other resource.

        A preview has the objects of a Release only if it leaves the Release alone. Every other Release counts as
        updated.
        """
        return not self.is_kept(old) if old.kind.family.installs_objects else None

    def has_left(self, old: Deployed) -> bool:
        """Say whether the resource is a leftover or is missing from the outputs, and the run does not skip it."""
        return (old.is_leftover or not self.successor(old.urn)) and not self.context.engine.skips(old.urn)

    def find_further_evidence(self) -> Sequence[Evidence]:
        """Return a preview's doubts about objects with no uid, or an update's evidence of what Releases dropped."""
        return list(self._doubt_objects_without_uid() if self.context.engine.preview else self._find_dropped_objects())

    def _doubt_objects_without_uid(self) -> Iterator[Evidence]:
        """Yield a doubt for each guarded object that the preview left without a uid, if the state may hide why.

        Before CLI 3.163 the state has no replaceOnChanges. On a later CLI only a refresh counts, whose drift the state
        lacks, and that doubt is left for the update, as a preview with read-only credentials looks the same. The object
        must be declared and not gone, and be one that `_has_lost_its_uid`.
        """
        engine, progress = self.context.engine, self.context.progress
        hides_options = engine.version < CASCADE_READS_OPTIONS
        if not (hides_options or engine.refreshes):
            return
        for old, declared in progress.declared.items():
            if old.guarded and old not in progress.gone and self._has_lost_its_uid(old, declared):
                doubt = Doubt(old, declared.urn, DoubtCause.NO_UID)
                doubt = doubt if hides_options else doubt._replace(settled_by=SettledBy.UPDATE)
                yield evidence_of_a_doubt(doubt, [Effect(old, Fate.DELETED, certain=False)])

    def _find_dropped_objects(self) -> Iterator[Evidence]:
        """Yield the evidence of the objects that the update has dropped from each Release still in the stack."""
        for old in self.context.prior.resources.values():
            if old.kind.family.installs_objects and (member := self.successor(old.urn)):
                yield from find_objects_dropped_in_the_update(self.context, old, member)

    def is_kept(self, old: Deployed) -> bool | None:
        """Say whether the outputs show the same resource as is deployed (True) or one created anew (False).

        Return None if they lack the resource or do not tell. A Release's object gets its Release's answer. Answers are
        cached.
        """
        old = old.owner
        if old not in self._kept:
            member = self.successor(old.urn)
            self._kept[old] = self._compare_with_successor(old, member) if member else None
        return self._kept[old]

    def _awaits_a_block(self, old: Deployed) -> bool:
        """Say whether only unknown blocks could replace the resource, so that the update has to decide.

        False if the program has not declared it, or if the update cannot decide, as `find_blocks_left_for_the_update`
        defines.
        """
        declared = self.context.progress.declared.get(old)
        return declared is not None and bool(find_blocks_left_for_the_update(self.context, old, declared))

    def _has_lost_its_uid(self, old: Deployed, declared: Resource) -> bool:
        """Say whether a deployed object has a uid, and the preview should have shown one but leaves its fate open.

        A preview should show a uid if the provider checked the inputs, knows all of them, and tries them out on the API
        server.
        """
        would_have_one = not declared.unchecked and declared.inputs.fully_known and _is_previewed_on_server(declared)
        if not (old.kind.family.has_uid and would_have_one):
            return False
        return self.is_kept(old) is None and bool(old.outputs["metadata"]["uid"].text)

    def moved_to(self, old: Deployed) -> Member | None:
        """Return the new resource that has this one's id or uid, if a state migration can have put it there.

        Only a holder, a data store or a guarded resource counts. Return None if there is none, if the CLI has no state
        migrations, or if the provider would return the same uid for an object that it creates over the old one.
        """
        if self.context.engine.version < STATE_MIGRATIONS:
            return None
        identity = old.outputs["metadata"]["uid"].text if old.kind.family.has_uid else old.id
        member = self._newcomers_by_identity.get(identity or "")
        provider = self.context.prior.resources.get(old.provider)
        return (
            None if member is None or (old.kind.family.has_uid and _overwrites_existing_objects(provider)) else member
        )

    @cached_property
    def newcomers(self) -> list[Member]:
        """The holders, data stores and guarded resources in the outputs that the state lacks under any URN or alias."""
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
        """The newcomers by their uid, or by their id if they have no uid. One with neither is left out."""
        identities = ((new.output("metadata")["uid"].text or new.output("id").text, new) for new in self.newcomers)
        return {identity: member for identity, member in identities if identity}

    @cached_property
    def _by_provider(self) -> dict[str, list[Deployed]]:
        """The prior state's resources, by their provider's URN."""
        found = defaultdict(list)
        for managed in self.context.prior.resources.values():
            found[managed.provider].append(managed)
        return found

    def _compare_with_successor(self, old: Deployed, member: Member) -> bool | None:
        """Say whether `member` is the deployed resource (True) or one created anew (False), or return None if unclear.

        A Kubernetes provider is kept if anything on it is, an object is judged by its uid, and a Release is kept if a
        preview lists its objects. Anything else is judged by its id, which a preview lacks for a replacement. A
        Kubernetes provider or a Release never gets False, and a missing id is unclear in an update or if only unknown
        blocks may replace the resource. A different id counts only under the same URN and with fully known inputs.
        """
        if old.kind is KUBERNETES_PROVIDER:  # Had it moved, nothing on it would be kept.
            on_provider = (managed for managed in self._by_provider[old.urn] if managed.kind is not old.kind)
            return True if any(self.is_kept(managed) for managed in on_provider) else None
        if old.kind.family.has_uid:
            return self._compare_object_with_successor(old, member)
        if old.kind.family.installs_objects:  # A preview knows these only of a Release that it leaves alone.
            return True if self.context.engine.preview and member.output("resourceNames").is_map else None
        identifier, declared = member.output("id"), self.context.progress.declared.get(old)
        if identifier.unknown or identifier.text == "":
            return False if self.context.engine.preview and not self._awaits_a_block(old) else None
        if identifier.text == old.id:
            return True
        is_comparable = identifier.text and member.urn == old.urn and declared and declared.inputs.fully_known
        return False if is_comparable else None

    def _compare_object_with_successor(self, old: Deployed, member: Member) -> bool | None:
        """Say by its uid whether a Kubernetes object is kept (True) or created anew (False), or return None if unclear.

        An object with the same uid is still created anew if the provider has applied over it under a new field manager.
        One that a preview gives no uid is created anew if it is renamed, or if it needed no update. If the old uid is
        encrypted, a preview keeps an object that has a resourceVersion, unless its provider overwrites existing
        objects.
        """
        before, after = old.outputs, member.output("metadata")
        uid = before["metadata"]["uid"].text
        if before["metadata"]["uid"].unknown and self.context.engine.preview:
            # The old one is encrypted, but only an object that is there already has a version.
            is_there = bool(after["resourceVersion"].text)
            if is_there and not _overwrites_existing_objects(self.context.prior.resources.get(old.provider)):
                return True
            return None
        if not uid or not after.is_map:
            return None
        if after["uid"].text == uid:
            provider = self.context.prior.resources.get(old.provider)
            return not (_overwrites_existing_objects(provider) and _has_new_manager(before, after))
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
    """Say whether a resource in a preview's outputs already exists, going by its resourceVersion or its id.

    The API server gives a uid even to an object that it only tries out, but no version.
    """
    return bool(member.output("metadata")["resourceVersion"].text or member.output("id").text)


def _needs_no_update(old: Deployed, declared: Resource) -> bool:
    """Say whether the object started properly, has no edit, and has not drifted from any input that is set.

    Drift is looked for only in the deployed inputs that are not false, zero or empty.
    """
    inputs = old.inputs
    if old.failed_to_start or any(find_edits(inputs, declared.inputs)):
        return False
    live = old.outputs
    leaves = (leaf for leaf in inputs.walk() if not leaf.is_map and not leaf.is_list and not leaf.empty)
    return all(live.at(leaf.path).plain() == leaf.plain() for leaf in leaves)


def _is_previewed_on_server(resource: Resource) -> bool:
    """Say whether the provider tries the object out on the API server: version 4 or later, with server-side apply.

    Server-side apply counts as on unless enableServerSideApply is known to be false.
    """
    return resource.provider_version >= (4,) and resource.settings["enableServerSideApply"].flag is not False


def _overwrites_existing_objects(provider: Deployed | None) -> bool:
    """Say whether the provider creates an object by applying it, and so returns the uid of one that is there already.

    It does with upsertExistingObjects, and before version 4.29. A provider that is None, or whose version cannot be
    read, counts as the newest.
    """
    settings = provider.inputs if provider else Value()
    return settings["upsertExistingObjects"].flag is True or parse_version(settings["version"].text) < (4, 29)


def _has_new_manager(before: Value, metadata: Value) -> bool:
    """Say whether the new metadata lists a pulumi-kubernetes field manager that the deployed outputs lack.

    Each creation applies under a field manager of its own.
    """
    known = {entry["manager"].text for entry in before["metadata"]["managedFields"].elements()}
    known.add(before["__fieldManager"].text)
    managers = (entry["manager"].text or "" for entry in metadata["managedFields"].elements())
    return any(manager.startswith("pulumi-kubernetes-") and manager not in known for manager in managers)

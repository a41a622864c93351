"""What a guard says of a deletion that is a rename: its successor, and the aliases in the program's language."""

from collections.abc import Iterator
from itertools import accumulate, islice
from typing import NamedTuple

from ....facts.engine import ALIASES_REACH_BUILT_CHILDREN
from ....facts.kinds import NAMED_BY_LOGICAL_NAME, WARN_IF_UNRENDERED, kind_of
from ....facts.version import NEWEST
from ....model.change_set import ChangeSet
from ....model.fix import Fix
from ....model.loss import Loss
from ....model.rename import Alias, Likeness, Rename
from ....model.text import PASTE, as_line, inert, listing, quote, shorten
from ....model.urn import ancestry, label, lineage, name_of, type_in
from .changes import MAX_NAMED

MAX_ALIAS_CHARS = 2500
"""The most text that one finding's aliases take. A longer fix would be cut short in the middle of a line to paste."""


class _Language(NamedTuple):
    """How one of Pulumi's languages spells an alias, and a chart's arguments. Each `%s` is filled in with code."""

    option: str
    name: str
    type: str
    parent: str
    no_parent: str
    release_name: str = "name: %s"
    no_prefix: str = 'resourcePrefix: ""'


_LANGUAGES = {
    "python": _Language(
        "aliases=[pulumi.Alias(%s)]",
        "name=%s",
        "type_=%s",
        "parent=%s",
        "parent=pulumi.ROOT_STACK_RESOURCE",
        "name=%s",
        'resource_prefix=""',
    ),
    "nodejs": _Language("aliases: [{ %s }]", "name: %s", "type: %s", "parent: %s", "parent: pulumi.rootStackResource"),
    "go": _Language(
        "pulumi.Aliases([]pulumi.Alias{{%s}})",
        "Name: pulumi.String(%s)",
        "Type: pulumi.String(%s)",
        "ParentURN: pulumi.URN(%s)",
        "NoParent: pulumi.Bool(true)",
        "Name: pulumi.String(%s)",
        'ResourcePrefix: pulumi.String("")',
    ),
}
_LANGUAGES["bun"] = _LANGUAGES["nodejs"]
_BY_URN = _Language("aliases: [%s]", "", "", "", "")
_WHY = {
    Likeness.NAME: "has the same name and place",
    Likeness.INPUTS: "has the same inputs",
    Likeness.CHART: "differs only in the name of its chart",
}
ADD_THE_ALIAS = Fix(
    "give it an alias, so that Pulumi keeps what is deployed. An approval would let it be deleted."
    "{aliases: The finding prints what to add, in the program's language.}",
    when="For a resource with a new name, parent or type",
)
UPGRADE_FIRST = Fix(
    "undo the rename, and upgrade {outdated:the Pulumi CLI to 3.217 and pulumi-kubernetes to 4.26} or later. Before "
    "that, the alias of a chart or a manifest does not reach its objects. Then rename it again, and this finding "
    "prints the alias. An approval would let it be deleted.",
    when="For a chart or a manifest that its provider builds, on an older release",
)
_NEEDS_A_RECENT_CLI = Fix("such an alias reaches the objects of a chart or a manifest only from CLI 3.217.")
SOURCE_MAY_BE_RENAMED = Fix(
    "its {field:new value} came from {source:another resource}. If you renamed or moved that, give it an alias, which "
    "settles this finding too.",
    when="For a value that comes from a renamed resource",
)
_KEEPS_ITS_NAME = Fix("leave its name unset. With the alias, it keeps the generated name {generated}.")


def describe_successor(loss: Loss, rename: Rename) -> str:
    """Return sentences to append that name the resource's successor, and what else the same rename deletes."""
    old, new, own = loss.cause.urn, rename.successor, set(loss.destroyed)
    successor = _label_with_type(new)
    if successor == _label_with_type(old):
        successor += f" as {inert(shorten(type_in(new)))}" if type_in(old) != type_in(new) else " under another parent"
    count = len(rename.keeps) - len(own)
    named = [other.label for other in islice((other for other in rename.keeps if other not in own), MAX_NAMED)]
    unnamed = [f"{count - len(named)} more"] if count > len(named) else []
    others = listing([*named, *unnamed], MAX_NAMED + 1)
    also = f" This run also deletes {others}, for the same reason." if named else ""
    return f"{also} This looks like a rename: the program now has {successor}, which {_WHY[rename.likeness]}."


def advise_aliases(rename: Rename, run: ChangeSet) -> Fix:
    """Return the fix for a rename: the aliases to paste, in the program's language, as many as fit.

    If the CLI or the provider is too old for an alias to reach a chart's objects, the fix is to upgrade first.
    """
    if outdated := _list_what_is_too_old(rename, run):
        return UPGRADE_FIRST.about(outdated=listing(outdated))
    runtime = run.engine.runtime
    blocks = [
        "".join(f"\n{line}" for line in _write_alias_lines(alias, _LANGUAGES.get(runtime))) for alias in rename.aliases
    ]
    shown = max(1, sum(size <= MAX_ALIAS_CHARS for size in accumulate(map(len, blocks))))
    rest = ""
    if shown < len(blocks):
        rest = f"\nAdd an alias in the same way to {len(blocks) - shown} more that moved with it."
    fix = ADD_THE_ALIAS.about(aliases="".join(blocks[:shown]) + rest)
    if run.engine.version == NEWEST and _relies_on_a_built_parent(rename):  # A review does not know the CLI.
        fix = fix.then(_NEEDS_A_RECENT_CLI)
    return fix.then(_KEEPS_ITS_NAME.about(generated=quote(rename.generated_name))) if rename.generated_name else fix


def _relies_on_a_built_parent(rename: Rename) -> bool:
    """Say whether the successor is in a component that its provider builds, and needs an alias other than its own."""
    is_built = not set(WARN_IF_UNRENDERED).isdisjoint(ancestry(rename.successor).split("$"))
    return is_built and any(alias.urn != rename.successor for alias in rename.aliases)


def _list_what_is_too_old(rename: Rename, run: ChangeSet) -> list[str]:
    """Return what to upgrade before the alias of a component that its provider builds reaches its objects."""
    successor = run.after.get(rename.successor)
    if successor is None or not _relies_on_a_built_parent(rename):
        return []
    outdated = ["the Pulumi CLI to 3.217"] if run.engine.version < ALIASES_REACH_BUILT_CHILDREN else []
    return [*outdated, "pulumi-kubernetes to 4.26"] if successor.provider_version < (4, 26) else outdated


def advise_alias_for_a_source(run: ChangeSet, loss: Loss) -> Fix | None:
    """Return the advice to add an alias, if a replacing value came from a resource that may have been renamed.

    A replacement is reported before the end of the preview shows a rename. But a source is declared before what uses
    it, so one that is missing by now, with no alias, is suspect. Return None if there is none, or in an update.
    """
    old = loss.cause
    for change in (change for change in loss.changes if run.engine.preview and not change.drifted):
        for urn in old.uses.get(str(change.path[0]), ()):
            source = run.before.resources.get(urn)
            is_missing = source and source.kind.family.is_in_cloud and urn not in run.after
            if is_missing and not any(urn in new.options.aliases for new in run.after.values()):
                return SOURCE_MAY_BE_RENAMED.about(source=label(urn), field=change.where)
    return None


def name_shared_cause(rename: Rename) -> str:
    """Return a key that is the same for renames that need the same aliases, so that their deletions are one finding."""
    return " ".join(["aliases on", *(alias.urn for alias in rename.aliases)])


def _write_alias_lines(alias: Alias, language: _Language | None) -> Iterator[str]:
    """Yield the instructions, and the lines to paste, that make one resource continue its deployed self.

    They give its alias and, for a chart, what keeps its objects' names. With no `language`, the alias is the old URN.
    """
    subject, old_name, spelling = _label_with_type(alias.urn), name_of(alias.old.urn), language or _BY_URN
    keeps_its_logical_name = alias.needs_its_release_name and type_in(alias.urn) in NAMED_BY_LOGICAL_NAME
    if keeps_its_logical_name:
        given = quote(old_name.removeprefix(alias.resource_prefix))
        yield f"Change the logical name of {subject} back to {given}, as its objects are named after that."
    parts = list(_write_alias_arguments(alias, spelling, keeps_its_logical_name))
    if parts and not alias.is_inherited:
        is_rendered = any(kind.family.renders_objects for kind in lineage(alias.urn)[:-1])
        how = ", through a transform" if is_rendered else ""
        yield f"Add to the options of {subject}{how}:"
        yield PASTE + spelling.option % (", ".join(parts) if language else as_line(alias.old.urn))
    if alias.needs_its_release_name and not keeps_its_logical_name:
        yield f"Add to the arguments of {subject}, as its objects are named after its release:"
        yield PASTE + spelling.release_name % as_line(old_name)
    if alias.needs_no_prefix:
        yield f"Add to the arguments of {subject}, so that its objects keep their logical names:"
        yield PASTE + spelling.no_prefix


def _write_alias_arguments(alias: Alias, language: _Language, keeps_its_name: bool) -> Iterator[str]:
    """Yield the alias's arguments in this language: the old name, type and parent, each only if it has changed.

    The name is left out if `keeps_its_name`. Parents are compared by type: only the types of a resource's ancestors are
    part of its URN, and the stack's is not.
    """
    old, new = alias.old.urn, alias.urn
    if name_of(old) != name_of(new) and not keeps_its_name:
        yield language.name.replace("%s", as_line(name_of(old)))
    if type_in(old) != type_in(new):
        yield language.type.replace("%s", as_line(type_in(old)))
    if ancestry(old) != ancestry(new):
        yield language.parent.replace("%s", as_line(alias.old.parent)) if ancestry(old) else language.no_parent


def _label_with_type(urn: str) -> str:
    """Return the resource's label, or its quoted name and its type where the pack has no noun for that type."""
    return label(urn) if kind_of(type_in(urn)).tokens else f"{quote(name_of(urn))} ({inert(shorten(type_in(urn)))})"

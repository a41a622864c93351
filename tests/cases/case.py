from dataclasses import replace
from typing import NamedTuple

from sandbox.engine import export


class Case(NamedTuple):
    title: str
    resources: tuple
    on: str | None
    """The resource on which the rule must fire, and on no other. None for a safe twin."""
    says: tuple
    how: dict
    others: tuple = ()
    """The findings of the guards and unchecked-change that come in place of `on`, or beside it: (rule, resource)."""
    lacks: tuple = ()


def fires(title, *resources, on=None, says=(), lacks=(), doubting="", **how):
    """`on` is the last resource unless it is given. `doubting` is what unchecked-change names beside a guard."""
    says, lacks = ((texts,) if isinstance(texts, str) else texts for texts in (says, lacks))
    others = _findings({"unchecked-change": doubting})
    return Case(title, resources, on or resources[-1].name, says, how, others, lacks)


def silent(title, *resources, **how):
    """For a guard or unchecked-change, this calls the run safe: none of the three may speak."""
    return Case(title, resources, None, (), how)


def leaves(title, *resources, to, **how):
    """The rule is silent, but the run is not safe. `to` maps each rule that says so to the resources that it names."""
    return Case(title, resources, None, (), how, _findings(to))


def safe_edit(title, *edited, before, cli=None, **how):
    """A silent case whose program is all of `before`, with these resources edited. Each keeps its id."""
    edits = {resource.urn: resource for resource in edited}

    def successor(old):
        new = edits.get(old.urn, old)
        provider = new.provider and edits.get(new.provider.urn, new.provider)
        return replace(new, provider=provider, live=new.live or old.live or {})

    assert edits.keys() <= {known.urn for old in before for known in (old, old.provider) if known}, title
    return silent(title, *map(successor, before), before=export(before, f"v{cli}") if cli else before, **how)


def _findings(names_by_rule):
    return tuple((rule, name) for rule, names in names_by_rule.items() for name in names.split())

from typing import NamedTuple


class Case(NamedTuple):
    title: str
    resources: tuple
    on: str | None
    """The resource on which the rule must fire, and on no other. None for a safe twin."""
    says: tuple
    how: dict


def fires(title, *resources, on=None, says=(), **how):
    """`on` is the last resource unless it is given."""
    return Case(title, resources, on or resources[-1].name, (says,) if isinstance(says, str) else says, how)


def silent(title, *resources, **how):
    return Case(title, resources, None, (), how)

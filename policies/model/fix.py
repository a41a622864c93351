"""A rule's fix, written once for its message and its manual page."""

from typing import NamedTuple

Way = str | tuple[str, ...]
"""Sentences that start in lower case; or a lead-in and then its steps.

`{field}` is filled in by the finding. A manual page shows that name, or what follows a colon: `{path:the field}`.
"""


class Fix(NamedTuple):
    """The advice that ends a finding: templates of its text, and the values that fill them in."""

    way: Way = ""
    """The advice, where it is the same for a new resource and a deployed one."""
    if_new: Way = ""
    """Takes the place of `way` for a new resource, where what is safe for it would replace a deployed one."""
    if_deployed: Way = ""
    """Takes the place of `way` for a deployed resource, as the counterpart of `if_new`."""
    when: str = ""
    """For the manual page of a rule with several fixes: the case that this one is for."""
    values: tuple[tuple[str, str], ...] = ()
    """The name and the text of each `{field}` that has been filled in."""
    more: tuple[Way, ...] = ()
    """What follows, whichever way applies."""

    def about(self, **values: str) -> "Fix":
        """Return a copy of this fix that also has these values for the `{field}`s in its text."""
        return self._replace(values=(*self.values, *values.items()))

    def then(self, *others: "Fix") -> "Fix":
        """Return a copy of this fix that is followed by the text of the others, and has their values too.

        Each of the others must have a plain `way`, as their `if_new` and `if_deployed` are dropped.
        """
        more = (text for other in others for text in (other.way, *other.more))
        values = (value for other in others for value in other.values)
        return self._replace(more=(*self.more, *more), values=(*self.values, *values))

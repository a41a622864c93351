"""What an approval has to match."""

from typing import NamedTuple

from .path import Path, covers

DELETE: Path = ("delete",)
"""Stands in an approval's paths for a deletion, which no field brings about."""


class Approvable(NamedTuple):
    """A loss that an approval can match: a resource, and the fields that bring it about."""

    urn: str
    paths: tuple[Path, ...] = ()
    lost: tuple[Path, ...] = ()
    """A path that names each thing that is lost. Each is beneath one of `paths`, or beneath `delete`."""

    @property
    def needed(self) -> tuple[Path, ...]:
        """The paths that an approval with paths has to cover: all of `lost`, and each field with none beneath it.

        An approval of a field covers whatever is lost beneath that field.
        """
        return (*self.lost, *(path for path in self.paths if not any(covers(path, one) for one in self.lost)))

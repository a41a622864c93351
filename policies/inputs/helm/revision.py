"""Writes a Release's real revision into a copy of its chart, as `helm template` renders every chart as revision 1."""

import io
import re
import shutil
import tarfile
from pathlib import Path

from .chart_text import chart_text

_REVISION = re.compile(rb"\$?[\w.]*\.Release\.Revision\b")


def with_revision(chart: Path, revision: int, folder: Path) -> Path:
    """Return the path of the chart to render: a copy in `folder`, or the chart itself if it never asks."""
    if ".Release.Revision" not in chart_text(chart):
        return chart
    copy = folder / ("revised" if chart.is_dir() else "revised.tgz")
    if chart.is_dir():
        shutil.copytree(chart, copy, copy_function=shutil.copyfile)
    else:
        shutil.copyfile(chart, copy)
    for file in filter(Path.is_file, copy.rglob("*") if copy.is_dir() else [copy]):
        file.write_bytes(_revise(file.name, file.read_bytes(), revision))
    return copy


def _revise(name: str, content: bytes, revision: int) -> bytes:
    if not name.endswith(".tgz"):
        return _REVISION.sub(b"%d" % revision, content)
    packed = io.BytesIO()
    with tarfile.open(fileobj=io.BytesIO(content)) as old, tarfile.open(fileobj=packed, mode="w:gz") as new:
        for member in old:
            if member.isfile() and (file := old.extractfile(member)):
                revised = _revise(member.name, file.read(), revision)
                member.size = len(revised)
                new.addfile(member, io.BytesIO(revised))
    return packed.getvalue()

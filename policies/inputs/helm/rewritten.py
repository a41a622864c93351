"""Writes into a copy of a chart what `helm template` cannot be told: the revision, and what `lookup` finds."""

import io
import json
import re
import shutil
import tarfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ...model.chart import ChartInputs, Manifest
from .chart_text import chart_text

_REVISION = re.compile(rb"\$?[\w.]*\.Release\.Revision\b")
_LOOKUP = re.compile(rb'\blookup\s+"[\w./]+"\s+"(\w+)"')
Rewrite = Callable[[bytes], bytes]


def with_revision(chart: Path, revision: int, folder: Path) -> Path:
    """Return the path of the chart to render: a copy in `folder`, or the chart itself if it never asks."""
    if ".Release.Revision" not in chart_text(chart):
        return chart
    return _copy(chart, folder / "revised", lambda text: _REVISION.sub(b"%d" % revision, text))


def with_lookups(chart: Path, inputs: ChartInputs, deployed: Manifest, folder: Path) -> Path | None:
    """Return a copy in which `lookup` finds these objects of the Release, or None if it looks for none of their kinds.

    The lookup of a password is left alone, as a Secret is never among them.
    """
    kinds = {kind.decode() for kind in _LOOKUP.findall(chart_text(chart).encode())}
    by_kind: dict[bytes, dict[str, dict[str, Any]]] = defaultdict(dict)
    for where, manifest in ((where, one) for where, one in deployed.items() if where.kind in kinds):
        by_kind[where.kind.encode()].setdefault(where.namespace, {})[where.name] = _as_live(manifest.plain(), inputs)

    def look_up(call: re.Match[bytes]) -> bytes:
        # `index` takes the call's last two arguments, the namespace and the name, as its keys.
        found = by_kind.get(call[1])
        return call[0] if found is None else b"index (fromJson %s)" % json.dumps(json.dumps(found)).encode()

    return _copy(chart, folder / "looked-up", lambda text: _LOOKUP.sub(look_up, text)) if by_kind else None


def _as_live(manifest: dict[str, Any], inputs: ChartInputs) -> dict[str, Any]:
    """Add the marks by which Helm, and many a chart, tells that a Release owns an object."""
    metadata = manifest.get("metadata", {})
    owner = {"meta.helm.sh/release-name": inputs.name, "meta.helm.sh/release-namespace": inputs.namespace}
    labels = metadata.get("labels", {}) | {"app.kubernetes.io/managed-by": "Helm"}
    marks = {"annotations": metadata.get("annotations", {}) | owner, "labels": labels}
    return {"status": {}, **manifest, "metadata": metadata | marks}


def _copy(chart: Path, stem: Path, rewrite: Rewrite) -> Path:
    copy = stem if chart.is_dir() else stem.with_suffix(".tgz")
    if chart.is_dir():
        shutil.copytree(chart, copy, copy_function=shutil.copyfile)
    else:
        shutil.copyfile(chart, copy)
    for file in filter(Path.is_file, copy.rglob("*") if copy.is_dir() else [copy]):
        file.write_bytes(_revise(file.name, file.read_bytes(), rewrite))
    return copy


def _revise(name: str, content: bytes, rewrite: Rewrite) -> bytes:
    if not name.endswith(".tgz"):
        return rewrite(content)
    packed = io.BytesIO()
    with tarfile.open(fileobj=io.BytesIO(content)) as old, tarfile.open(fileobj=packed, mode="w:gz") as new:
        for member in old:
            if member.isfile() and (file := old.extractfile(member)):
                revised = _revise(member.name, file.read(), rewrite)
                member.size = len(revised)
                new.addfile(member, io.BytesIO(revised))
    return packed.getvalue()

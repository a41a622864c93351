"""Values that the GCP provider takes to be the same."""

import ipaddress
import re
from typing import Any

from .gcp_fields import Field

SCOPE_PREFIX = "https://www.googleapis.com/auth/"
# The short names that the provider expands. gcloud's `gke-default` is not among them.
SCOPE_ALIASES = {
    **{name: name for name in ("bigquery", "cloud-platform", "datastore", "monitoring", "pubsub", "taskqueue")},
    **{name: name.replace("-", ".") for name in ("logging-write", "monitoring-read", "monitoring-write")},
    "userinfo-email": "userinfo.email",
    "trace": "trace.append",
    "compute-rw": "compute",
    "compute-ro": "compute.readonly",
    "storage-rw": "devstorage.read_write",
    "storage-ro": "devstorage.read_only",
    "storage-full": "devstorage.full_control",
    "sql": "sqlservice",
    "sql-admin": "sqlservice.admin",
    "service-control": "servicecontrol",
    "service-management": "service.management.readonly",
    "cloud-source-repos": "source.full_control",
    "cloud-source-repos-ro": "source.read_only",
    "useraccounts-rw": "cloud.useraccounts",
    "useraccounts-ro": "cloud.useraccounts.readonly",
}


def scope_urls(scopes: Any) -> frozenset[str]:
    names = map(str, scopes if isinstance(scopes, list) else ())
    return frozenset(SCOPE_PREFIX + SCOPE_ALIASES[name] if name in SCOPE_ALIASES else name for name in names)


GKE_DEFAULT_SCOPES = scope_urls(
    ["storage-ro", "logging-write", "monitoring", "service-management", "service-control", "trace"]
)


def as_text(value: Any) -> str:
    """Terraform compares scalars as text, so 1 is "1" and true is "true"."""
    return str(value).lower() if isinstance(value, bool) else str(value)


def canonical(name: str, field: Field, value: Any) -> Any:
    """A form in which equal values are equal. Null, empty, false and zero all become None."""
    if not value or (field.type, value) in (("bool", "false"), ("number", "0")):
        return None
    if name == "oauthScopes":
        return scope_urls(value)
    if isinstance(value, dict):
        return {key: as_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return (frozenset if field.type == "set" else tuple)(map(as_text, value))
    return as_text(value)


def _relative(link: str) -> str | None:
    _, found, rest = link.partition("projects/")
    return rest if found else None


def is_respelt(field: Field, old: Any, new: Any) -> bool:
    """Whether two canonical values are one text, or one list of texts, in two spellings."""
    if isinstance(old, tuple) and isinstance(new, tuple) and len(old) == len(new):
        return all(before == after or _same_text(field, before, after) for before, after in zip(old, new, strict=True))
    return isinstance(old, str) and isinstance(new, str) and _same_text(field, old, new)


def _same_text(field: Field, old: str, new: str) -> bool:
    if "name" in field.same:
        return old.rpartition("/")[2] == new.rpartition("/")[2]
    if "ending" in field.same:
        return old.endswith(new.removeprefix("https://www.googleapis.com/compute/v1"))
    if "link" in field.same and new == old.rpartition("/")[2]:
        return True
    if ("link" in field.same or "relative" in field.same) and _relative(new) == (_relative(old) or ""):
        return True
    if "netmask" in field.same and new.startswith("/") and old.endswith(new):
        return True
    return "case" in field.same and old.lower() == new.lower()


def shrinks(field: Field, old: Any, new: Any) -> bool:
    """Whether a one-way field moves in the direction that replaces. Both values are canonical."""
    if old is None:
        return False
    if field.type == "number":
        try:
            return float(new or 0) < float(old)
        except (ValueError, TypeError):
            return False
    if field.type == "list":
        return not isinstance(new, tuple) or new[: len(old)] != old
    if field.type == "string" and str(old).startswith("REDIS_"):
        # The provider compares no version that has a letter in it, such as REDIS_6_X.
        was, now = (tuple(map(int, re.findall(r"_([0-9]{1,6})", str(version)))) for version in (old, new))
        return len(was) == len(now) == 2 and now < was
    if field.type == "string":
        try:
            before, after = ipaddress.IPv4Network(old, strict=False), ipaddress.IPv4Network(new, strict=False)
        except (ValueError, TypeError):
            return False
        return not before.subnet_of(after)
    return new is None or (isinstance(old, frozenset) and isinstance(new, frozenset) and not old <= new)

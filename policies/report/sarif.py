"""A summary as SARIF 2.1.0."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import quote

from ..model.rule import Rule
from .manual import manual_page
from .summary import Row, Summary

_LEVELS = {"critical": "error", "high": "error", "medium": "warning", "low": "note"}
_NO_SOURCE = ("Pulumi.yaml", 1)
"""Code scanning refuses a result that has no file."""


def as_sarif(summary: Summary) -> Iterator[str]:
    """GitHub ignores `suppressions`, so a waived finding is left out, and so is its record."""
    rows = [row for row in summary.open_rows() if not row.is_record]
    rules = list(dict.fromkeys(row.rule for row in rows))
    remarks = [("error", error) for error in summary.errors] + [("note", note) for note in summary.notes]
    invocation = {
        "executionSuccessful": not summary.errors,
        "toolExecutionNotifications": [{"level": level, "message": _message(text)} for level, text in remarks],
    }
    run = {
        "tool": {"driver": {"name": "gke-drift-guard", "rules": list(map(_rule, rules))}},
        "invocations": [invocation],
        "results": [_result(row, rules.index(row.rule), summary.source_root) for row in rows],
    }
    yield json.dumps({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, object]:
    page = manual_page(rule)
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.description},
        "help": {"text": page, "markdown": page},
        "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        "properties": {"tags": rule.tags, "severity": rule.severity},
    }


def _result(row: Row, rule_index: int, root: PurePosixPath) -> dict[str, object]:
    file, line = row.source or _NO_SOURCE
    location = {
        "physicalLocation": {
            "artifactLocation": {"uri": quote(str(root / file), errors="replace")},
            "region": {"startLine": line},
        },
        "logicalLocations": [{"fullyQualifiedName": row.urn, "kind": "resource"}],
    }
    # Neither the line nor the wording is part of it, so that a finding stays the same one as they change.
    identity = json.dumps([row.rule.name, row.urn, sorted(row.paths)])
    fingerprint = hashlib.sha256(identity.encode()).hexdigest()
    return {
        "ruleId": row.rule.name,
        "ruleIndex": rule_index,
        "level": _LEVELS[row.rule.severity],
        "message": _message(f"{row.problem} Fix: {row.fix}" if row.fix else row.problem),
        "locations": [location],
        "partialFingerprints": {"gkeDriftGuard/v1": fingerprint, "primaryLocationLineHash": fingerprint},
        "properties": {"stack": row.stack},
    }


def _message(text: str) -> dict[str, str]:
    """Even plain text can hold a link, written as in Markdown, and a single brace starts a placeholder."""
    return {"text": text.replace("](", "\\](").replace("{", "{{").replace("}", "}}")}

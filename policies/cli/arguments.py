"""The command's arguments."""

import argparse
import re
from datetime import date, datetime, timezone

from ..inputs.waiver_entry import parse_date
from ..report.summary import SEVERITIES


def argument_parser(formats: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="gke-drift-guard",
        description="Runs the policy pack's rules on files. It needs no Pulumi CLI, login or network.",
        epilog="Exit status: 0 clean, 1 a finding at or above --fail-on, 2 bad input.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, does: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=does, description=f"{does.capitalize()}.")

    auditing = command("audit", "report on many stored stacks, worst first")
    auditing.add_argument(
        "exports", nargs="+", metavar="EXPORT", help="a `pulumi stack export`, a folder of them, or -"
    )
    auditing.add_argument("--gcp-version", type=_version, metavar="V", help="judge them on this version of pulumi-gcp")
    accepting = command("baseline", "print the stack waivers that accept a stored stack's findings")
    accepting.add_argument("export", metavar="EXPORT", help="a `pulumi stack export`, or -")
    accepting.add_argument("--reason", type=_reason, default="Already so when the pack was adopted", help="why")
    accepting.add_argument("--expires", type=_day, metavar="YYYY-MM-DD", help="their last day (default: none)")
    reviewing = command("review", "report what a preview replaces or deletes, and why")
    reviewing.add_argument(
        "preview", metavar="PREVIEW", help="the output of `pulumi preview --json --show-sames`, or -"
    )
    command("explain", "print a rule's manual page, or the list of rules").add_argument(
        "rule", nargs="?", metavar="RULE"
    )
    for reporting in (auditing, reviewing):
        reporting.add_argument("--config", metavar="FILE", help="a policy configuration, with its levels and waivers")
        reporting.add_argument("--format", choices=formats, default="text", help="default: text")
        reporting.add_argument("--fail-on", choices=SEVERITIES, default="high", help="default: high")
    return parser


def _version(text: str) -> str:
    if not (match := re.fullmatch(r"v?([0-9]{1,4})(\.[0-9]{1,4}){0,2}", text)):
        raise argparse.ArgumentTypeError("write a version such as 9.24.0")
    return text if match[2] else f"{text}.0"


def _reason(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("it may not be blank")
    return text


def _day(text: str) -> date:
    if (day := parse_date(text)) is None or day < datetime.now(timezone.utc).date():
        raise argparse.ArgumentTypeError("write a day that has not passed, as YYYY-MM-DD")
    return day

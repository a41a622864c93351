"""`make demo`: runs the real Pulumi CLI, with the pack, on an example's broken program and then on its fixed one."""

import sys
from pathlib import Path

from .shared_cluster import FOLDER as SHARED
from .shared_cluster import shared_cluster
from .toolchain import ROOT, MissingProgramError, google_provider, helm, pulumi, say
from .workspace import Workspace, workspace

EXAMPLES = ROOT / "examples"
STEPS = range(1, 6)
"""The updates of an example that has a steps.py. Only the last is approved."""


def example_names() -> list[str]:
    return sorted({program.parent.name for program in EXAMPLES.glob("*/*.py")})


def _show(stack: Workspace, program: Path, *command: str, config: Path | None = None) -> int:
    shown = f" --policy-pack-config {config.relative_to(ROOT)}" if config else ""
    say(f"{program.relative_to(ROOT)}: pulumi {' '.join(command)} --policy-pack .{shown}")
    stack.use(program.read_text(encoding="utf-8"))
    color = "--color=always" if sys.stdout.isatty() else "--color=never"
    result = stack.with_pack(*command, color, "--suppress-progress", config=config)
    print(result.output, flush=True)
    return result.code


def _take_step(stack: Workspace, folder: Path, step: int) -> bool:
    say(f"pulumi config set step {step}")
    stack.must("config", "set", "step", str(step))
    config = folder / ("approved.json" if step == STEPS[-1] else "guarded.json")
    return _show(stack, folder / "steps.py", "up", "--yes", "--skip-preview", config=config) == 0


def _play(stack: Workspace, folder: Path) -> bool:
    """Whether every step ended as it should."""
    deployed = folder / "deployed.py"
    if not deployed.exists():
        programs = [folder / name for name in ("broken.py", "fixed.py", "healthy.py") if (folder / name).exists()]
        return all(_show(stack, program, "preview") == 0 for program in programs)
    say(f"{deployed.relative_to(ROOT)}: pulumi up, to have something to lose")
    stack.deploy(deployed.read_text(encoding="utf-8"))
    update = ("up", "--yes", "--skip-preview")
    blocked = _show(stack, folder / "broken.py", *update, config=folder / "guarded.json")
    if (folder / "steps.py").exists():
        return bool(blocked) and all(_take_step(stack, folder, step) for step in STEPS)
    fixed = _show(stack, folder / "fixed.py", "preview", config=folder / "guarded.json")
    approved = _show(stack, folder / "broken.py", *update, config=folder / "approved.json")
    return bool(blocked) and not fixed and not approved


def _play_shared_cluster() -> bool:
    """Show what two stacks would take from a third. Return whether the first was let through and the others stopped."""
    say("The CLI, the pack, kubectl and the API server are real. The providers are stand-ins.")
    say("Deploying three stacks: a cluster with its pools, the teams' Namespaces, and a database")
    codes = []
    with shared_cluster() as shared:
        for stack, program, key, value in (
            (shared.namespaces, "namespaces_stack.py", "teams", "shop"),
            (shared.namespaces, "namespaces_stack.py", "teams", "sandbox"),
            (shared.platform, "platform_stack.py", "dbRole", "database"),
        ):
            say(f"pulumi config set {key} {value}")
            stack.must("config", "set", key, value)
            codes.append(_show(stack, SHARED / program, "preview", config=ROOT / "config" / "self-service.json"))
    return list(map(bool, codes)) == [False, True, True]


def _play_one_stack(folder: Path) -> bool:
    chart, cli = folder / "chart", pulumi()
    renderer = helm() if chart.exists() else None
    planner = google_provider() if (folder / "deployed.py").exists() and not renderer else None
    say("The CLI, the SDKs and the pack are real. The providers are stand-ins, and the stack is a temporary one.")
    with workspace(cli, planner) as stack:
        if renderer:
            stack.use_chart(chart, renderer)
        return _play(stack, folder)


def main(name: str) -> str | None:
    if name not in example_names():
        return f"There is no example {name!r}. Pick one of: {', '.join(example_names())}"
    try:
        went_well = _play_shared_cluster() if name == SHARED.name else _play_one_stack(EXAMPLES / name)
    except MissingProgramError as error:
        return str(error)
    if not went_well:
        return "The demo did not go as it should: see Pulumi's output above."
    say(f"Try another with `make demo EXAMPLE=NAME`: {', '.join(one for one in example_names() if one != name)}")
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))

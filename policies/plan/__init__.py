"""From the prior state and the program to what is lost, and why. It is pure: `run/` feeds it and keeps the progress."""

from dataclasses import replace

from ..model.loss import Plan
from ..model.resource import Resource
from ..model.stack import StackSnapshot
from ..model.steps import EngineStep, Upgrades
from .causes import Causes, observed
from .causes.outputs import Outputs
from .causes.predicted import predict
from .faults import contradictions
from .ledger import Ledger
from .situation import Outcome, Previewed, Situation


def plan_resource(situation: Situation, resource: Resource, is_confirmed: bool = False) -> Outcome | None:
    """What its new inputs do, before the engine takes its step. None for a resource that can reach nothing guarded."""
    old = situation.prior.before(resource)
    if old is None or old not in situation.graph.members:
        return None
    return Ledger(situation).enter(predict(situation, old, resource, is_confirmed)).close((old, resource))


def confirmed_by_outputs(situation: Situation, stack: StackSnapshot) -> list[Resource]:
    """The resources that waited for their outputs, which do not show them to be left alone."""
    outputs, progress = Outputs(situation, stack), situation.progress
    return [progress.declared[old] for old in progress.awaiting_outputs if not outputs.is_kept(old)]


def plan_stack(situation: Situation, stack: StackSnapshot, state_is_trusted: bool) -> Outcome:
    """What has left the stack, what is created anew, and which doubts its outputs leave."""
    outputs = Outputs(situation, stack)
    ledger = Ledger(situation, outputs)
    for causes in observed.observe(situation, stack, outputs):
        ledger.enter(Causes(causes))
    outcome = ledger.close()
    faults = () if state_is_trusted else contradictions(situation, outputs)
    return outcome._replace(plan=outcome.plan._replace(faults=faults, stack_urn=stack.urn))


def plan_steps(situation: Situation, taken: list[EngineStep], shows_all: bool, upgrades: Upgrades) -> Outcome:
    """The losses in the engine's own plan. Nothing is predicted but what goes down inside a resource."""
    from .causes import steps  # Few runs read the engine's steps.
    from .causes.step_chains import replacements

    replaced = replacements(situation, taken)
    first = Ledger(situation).enter(steps.of_replacements(situation, replaced, taken)).close()
    situation = situation._replace(progress=replace(situation.progress, lost_by=dict(first.lost_by)))
    ledger = Ledger(situation).enter(steps.as_created_anew(situation, replaced))
    ledger.enter(steps.of_deletions(situation, replaced, taken, shows_all))
    for causes in steps.of_updates(situation, taken, upgrades):
        ledger.enter(causes)
    rest = ledger.close()
    return rest._replace(plan=rest.plan.after([first.plan]), to_render=first.to_render + rest.to_render)


def what_was_previewed(plan: Plan, taken: list[EngineStep]) -> Previewed:
    lost = (old for loss in plan.losses for old in loss.destroyed)
    return Previewed(
        frozenset((old.urn, old.id) for old in lost),
        frozenset((doubt.urn, doubt.why) for doubt in plan.doubts),
        frozenset((loss.cause.urn, loss.paths) for loss in plan.losses if loss.erasure),
        frozenset(refusal.installed.urn for refusal in plan.refusals),
        frozenset(step.urn for step in taken if step.op == "update"),
    )

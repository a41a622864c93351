"""From the prior state and the program to what is lost, and why. It is pure: `run/` feeds it and keeps the progress."""

from ..model.engine import Engine
from ..model.prior import PriorState
from ..model.resource import Resource
from ..model.stack import StackSnapshot
from ..model.steps import EngineStep
from .causes import Causes, observed, steps
from .causes.outputs import Outputs
from .causes.predicted import predict
from .causes.step_chains import replacements
from .faults import contradictions
from .ledger import Ledger
from .situation import Outcome, Progress, Situation, situation_at_start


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


def plan_steps(prior: PriorState, engine_steps: list[EngineStep], shows_unchanged: bool, pack_has_run: bool) -> Outcome:
    """The losses in the engine's own plan. Nothing is predicted but what goes down inside a resource."""
    situation = situation_at_start(prior, Engine(preview=True, was_found=True))
    replaced = replacements(situation, engine_steps)
    first = Ledger(situation).enter(steps.of_replacements(situation, replaced, engine_steps)).close()
    situation = situation._replace(progress=Progress(set(), lost_by=dict(first.lost_by)))
    ledger = Ledger(situation).enter(steps.of_deletions(situation, replaced, engine_steps, shows_unchanged))
    rest = ledger.enter(steps.of_updates(situation, engine_steps, pack_has_run)).close()
    return rest._replace(plan=rest.plan.after([first.plan]), to_render=first.to_render + rest.to_render)

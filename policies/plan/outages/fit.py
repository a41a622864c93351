"""Whether the scheduler would put a pod on a pool's nodes, by its selectors, its tolerations and its volumes.

Each answer is True, False, or None where a value that decides it cannot be read.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...facts import node_labels as gke
from ...model.outage import Obstacle, ObstacleKind
from ...model.value import Value
from ..diff.conditions import all_of, any_of
from .nodes import Pool


class Requirement(NamedTuple):
    key: Value
    operator: str | None
    values: tuple[Value, ...]


class Constraint(NamedTuple):
    """A node has to meet every requirement of one of the terms."""

    terms: Sequence[Sequence[Requirement]]
    kind: ObstacleKind = ObstacleKind.LABEL


class Needs(NamedTuple):
    constraints: Sequence[Constraint]
    pod: Value | None = None
    """Its spec. None for a volume, which no taint keeps off."""
    disks: Sequence[str] = ()
    """The types of its volumes, where they are known."""

    def mentions(self, keys: Sequence[str]) -> bool:
        return any(one.key.text in keys for constraint in self.constraints for term in constraint.terms for one in term)


class Fit(NamedTuple):
    answer: bool | None
    obstacle: Obstacle | None = None


_UNREADABLE = Requirement(Value(), None, ())


def read_pod_constraints(pod: Value) -> list[Constraint]:
    selector = pod["nodeSelector"]
    labels = [Requirement(Value(key, secret=selector.secret), "In", (value,)) for key, value in selector.items()]
    if pod["runtimeClassName"].text == gke.GVISOR:
        labels.append(Requirement(Value(gke.SANDBOX), "In", (Value(gke.GVISOR),)))
    required = pod["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"]
    return [Constraint([[_UNREADABLE] if selector.unknown else labels]), *_of_a_node_selector(required)]


def read_volume_constraints(volume: Value) -> list[Constraint]:
    """An older volume has its zones in a label, with `__` between them."""
    labels = volume["metadata"]["labels"]
    zones = ((Value(key), labels[key].text) for key in gke.ZONE if "gke.io" not in key)
    by_label = (Requirement(key, "In", tuple(map(Value, text.split("__")))) for key, text in zones if text)
    constraints = (
        *_of_a_node_selector(volume["spec"]["nodeAffinity"]["required"]),
        *(Constraint([[one]]) for one in by_label),
    )
    return [constraint._replace(kind=ObstacleKind.VOLUME) for constraint in constraints]


def _of_a_node_selector(selector: Value) -> Iterator[Constraint]:
    terms = selector["nodeSelectorTerms"]
    if terms.unknown:
        yield Constraint([[_UNREADABLE]])
    elif not selector.absent:
        yield Constraint(list(filter(None, map(_of_a_term, terms.elements()))))  # An empty term matches no node.


def _of_a_term(term: Value) -> list[Requirement]:
    expressions = term["matchExpressions"]
    found = [
        Requirement(
            one["key"], None if one["values"].unknown else one["operator"].text, tuple(one["values"].elements())
        )
        for one in expressions.elements()
    ]
    return found + [_UNREADABLE] * (expressions.unknown or not term["matchFields"].empty)


def fit_on_pool(needs: Needs, pool: Pool) -> Fit:
    """In any of the pool's zones."""
    fits = [fit_in_zone(needs, pool, zone) for zone in pool.zones or (None,)]
    answer = any_of(one.answer for one in fits)
    # In the volume's own zone, the obstacle is the real one.
    obstacles = sorted(filter(None, (one.obstacle for one in fits)), key=lambda one: one.kind is ObstacleKind.VOLUME)
    return Fit(answer, obstacles[0] if answer is False else None)


def fit_in_zone(needs: Needs, pool: Pool, zone: str | None) -> Fit:
    fits = [Fit(pool.has_nodes, Obstacle(pool.label, ObstacleKind.NO_NODES))]
    fits += (_meets(constraint, pool, zone) for constraint in needs.constraints)
    fits += (Fit(pool.can_attach(disk), Obstacle(pool.label, ObstacleKind.DISK, Value(disk))) for disk in needs.disks)
    if needs.pod:
        wanted = sorted(_list_resources(needs.pod) & {gke.GPU, gke.TPU})
        fits += (Fit(pool.has_resource(one), Obstacle(pool.label, ObstacleKind.RESOURCE, Value(one))) for one in wanted)
        fits += _tolerates(needs, needs.pod, pool)
    return next((one for one in fits if one.answer is False), Fit(all_of(one.answer for one in fits)))


def _meets(constraint: Constraint, pool: Pool, zone: str | None) -> Fit:
    answers = [[_holds(requirement, pool, zone) for requirement in term] for term in constraint.terms]
    if (answer := any_of(map(all_of, answers))) is not False:
        return Fit(answer)
    key, operator, values = constraint.terms[0][answers[0].index(False)] if answers else _UNREADABLE
    return Fit(False, Obstacle(pool.label, constraint.kind, key, operator or "", values))


def _holds(requirement: Requirement, pool: Pool, zone: str | None) -> bool | None:
    key, operator, values = requirement
    if key.text is None:
        return None
    label = pool.label_value(key.text, zone)
    if operator in ("In", "NotIn"):
        former = pool.former_name if key.text == gke.POOL else None
        is_in = any_of(_is_the_label(value, label, former) for value in values)
        return is_in if is_in is None else is_in == (operator == "In")
    if label.unknown:
        return None
    if operator in ("Exists", "DoesNotExist"):
        return label.absent == (operator == "DoesNotExist")
    if operator in ("Gt", "Lt") and len(values) == 1 and (bound := values[0].text or "").isdecimal():
        text = label.text or ""
        return text.isdecimal() and (int(text) > int(bound) if operator == "Gt" else int(text) < int(bound))
    return None


def _is_the_label(value: Value, label: Value, but_not: str | None) -> bool | None:
    if label.absent or (but_not and value.text == but_not):
        return False
    return None if label.unknown or value.text is None else value.text == label.text


def _tolerates(needs: Needs, pod: Value, pool: Pool) -> Iterator[Fit]:
    for taint, keeps_off in pool.list_taints():
        answer = _is_tolerated(taint, needs, pod)
        obstacle = Obstacle(pool.label, ObstacleKind.TAINT, taint["key"], values=(taint["value"],))
        yield Fit(answer if answer or keeps_off else None, obstacle)


def _is_tolerated(taint: Value, needs: Needs, pod: Value) -> bool | None:
    """Say whether the pod tolerates the taint, by itself or by what the cluster adds to it."""
    key, runtime, tolerations = taint["key"].text or "", pod["runtimeClassName"], pod["tolerations"]
    if taint["effect"].text == "NO_SCHEDULE":
        is_sandboxed = key == gke.SANDBOX and runtime.text == gke.GVISOR
        if is_sandboxed or key in _list_resources(pod) or needs.mentions(gke.TOLERATED_BY_SELECTING.get(key, ())):
            return True
    own = any_of(_is_for(toleration, taint) for toleration in tolerations.elements())
    # Any other RuntimeClass can bring tolerations too.
    is_open = tolerations.unknown or taint.unknown or not (runtime.absent or runtime.text == gke.GVISOR)
    return own or (None if is_open else own)


def _list_resources(pod: Value) -> set[str]:
    """Return the extended resources that the pod's containers ask for."""
    containers = (*pod["containers"].elements(), *pod["initContainers"].elements())
    amounts = (item for one in containers for part in ("limits", "requests") for item in one["resources"][part].items())
    return {name for name, amount in amounts if "/" in name and amount.plain() not in (0, "0")}


def _is_for(toleration: Value, taint: Value) -> bool | None:
    def is_same(ours: Value, theirs: Value) -> bool | None:
        return None if ours.unknown or theirs.unknown else (ours.text or "") == (theirs.text or "")

    key, effect, operator = toleration["key"], toleration["effect"], toleration["operator"]
    return all_of(
        (
            key.empty or is_same(key, taint["key"]),
            effect.empty or is_same(effect, Value(gke.EFFECTS.get(taint["effect"].text or ""))),
            None if operator.unknown else operator.text == "Exists" or is_same(toleration["value"], taint["value"]),
        )
    )

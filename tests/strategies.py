"""Ways of damaging a JSON document."""

import copy

from hypothesis import strategies as st

from policies.model.value import SIGNATURE, UNKNOWN, UNKNOWN_MARKERS

from .builders import secret

ASSET = {SIGNATURE: "c44067f5952c0a294b673a41bacd8c17"}
ODDITIES = [
    None, True, 0, -1.5, 1e300, "", "hush\x1b[2J", [], [None, 3, UNKNOWN, [[]]], {}, {"a": None, "": {}}, ASSET,
    *sorted(UNKNOWN_MARKERS)[:2], secret(UNKNOWN), secret(None), secret("hush"), secret({"hush": ["hush"]}),
]  # fmt: skip


def places(node, path=()):
    """The path of everything inside the node."""
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key))


def replaced(document, path, change):
    document = holder = copy.deepcopy(document)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = change(holder[path[-1]])
    return document


@st.composite
def damaged(draw, document):
    """The document with a few of its values made odd or secret."""
    for _ in range(draw(st.integers(1, 3))):
        if found := list(places(document)):
            odd = draw(st.sampled_from([secret, *(lambda _, one=one: one for one in ODDITIES)]))
            document = replaced(document, draw(st.sampled_from(found)), odd)
    return document

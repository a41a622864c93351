"""The property-path parser, and the suggestions built on it."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from policies.model.path import PathError, format_path, parse_path
from policies.rules.options.property_paths import ROOTS, exists, suggest

PIECES = [*".[]\"\\*$/-+0_ '{}?", "spec", "labels", "metadata", "nodePools", "node_config", "9" * 30, "٣", "\n"]
texts = st.lists(st.sampled_from(PIECES), max_size=10).map("".join)


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ("a.b[0].c", ("a", "b", 0, "c")),
        ('a["b.c"]["say \\"hi\\""]', ("a", "b.c", 'say "hi"')),
        ('*.a[*]["*"]', ("*", "a", "*", "*")),
        ('a.["b"]..c', ("a", "b", "c")),
        ("a[0]b]", ("a", 0, "b]")),
        ("a.0", ("a", "0")),
        ("a[-1]", ("a", -1)),
    ],
)
def test_what_the_engine_parses(text, path):
    assert parse_path(text) == path


@pytest.mark.parametrize(
    "text", [".a", "a.", "a[", "a[]", "a[b]", "a['b']", 'a["b"', 'a["b\\"]', "a[٣]", f"a[{'9' * 5000}]"]
)
def test_what_the_engine_refuses(text):
    with pytest.raises(PathError):
        parse_path(text)


@given(texts)
@example("]{\\")
@example("[0]]\n\\[*]]")
def test_whatever_parses_can_be_written_and_parsed_again(text):
    try:
        path = parse_path(text)
    except PathError as error:
        assert str(error)
    else:
        assert parse_path(format_path(path)) == path


@given(st.sampled_from(sorted(ROOTS, key=str)), texts)
@example(next(iter(ROOTS)), "*")
@example(next(iter(ROOTS)), "labels.a.b\\")
def test_a_suggestion_is_a_path_that_exists(kind, text):
    meant = suggest(kind, text, loosely=True)
    assert meant is None or exists(kind, parse_path(format_path(meant)))

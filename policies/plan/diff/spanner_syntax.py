"""Rewrites Spanner's DDL in one spelling, so that a regular expression can read either dialect.

Tokens are in lower case, one space apart, with no comments. A text or a quoted name becomes a single token: its opening
quote, and then its content, percent-encoded. So nothing in quotes can pass for a keyword, a comma or a bracket.
"""

import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

NAME = r'("?[\w%-]+(?:\."?[\w%-]+)*)'
"""Captures a name, with its schema if it has one."""

_GOOGLE_TOKEN = re.compile(
    r"""(?P<comment>(?:--|\#)[^\n\r]*|/\*.*?(?:\*/|\Z))
    |(?P<quote>'''|\"\"\"|['"`])(?P<content>(?:\\.|[^\\])*?)(?:(?P=quote)|\\?\Z)
    |\w+|\S""",
    re.DOTALL | re.VERBOSE,
)
# Here `#` is an operator, a quote is escaped by doubling it, and a backslash escapes only in E'...'.
_POSTGRES_TOKEN = re.compile(
    r"""(?P<comment>--[^\n\r]*|/\*)
    |(?P<escapes>e(?='))?(?P<quote>['"]|\$\w*\$)
     (?P<content>(?(escapes)(?:\\.|''|[^'])*|(?:(?P=quote){2}|(?!(?P=quote)).)*))(?P=quote)?
    |\w[\w$]*|\S""",
    re.DOTALL | re.VERBOSE,
)
_COMMENT_MARK = re.compile(r"/\*|\*/")


def normalise_statement(statement: str, is_postgres: bool) -> str:
    """Return a statement as lower-case tokens, one space apart, with no comments and with quoted content encoded."""
    return " ".join(_read_tokens(statement.lower(), is_postgres)).replace(" . ", ".")


def _read_tokens(text: str, is_postgres: bool) -> Iterator[str]:
    """Yield the tokens of a statement without its comments. A quoted text or name is one percent-encoded token.

    That token starts with `"` for a name in double quotes or backticks, and with `'` otherwise. Outside quotes, `$` and
    non-ASCII characters are encoded too.
    """
    pattern = _POSTGRES_TOKEN if is_postgres else _GOOGLE_TOKEN
    position = 0
    while token := pattern.search(text, position):
        position = token.end()
        if token["quote"]:
            mark = '"' if token["quote"][0] in '"`' else "'"
            yield mark + quote(token["content"], safe="", errors="replace").replace(".", "%2E").replace("~", "%7E")
        elif token["comment"] == "/*":
            position = _find_end_of_nested_comment(text, position)
        elif not token["comment"]:
            yield token[0].replace("$", "%24") if token[0].isascii() else quote(token[0], errors="replace")


def _find_end_of_nested_comment(text: str, start: int) -> int:
    """Return the position after the end of the block comment whose content begins at `start`, or the text's end.

    Comments nest, as in PostgreSQL, so each inner `/*` needs its own `*/`.
    """
    depth = 1
    for mark in _COMMENT_MARK.finditer(text, start):
        depth += 1 if mark[0] == "/*" else -1
        if depth == 0:
            return mark.end()
    return len(text)


def split_list(text: str) -> list[str]:
    """Split normalised text at each comma outside brackets. Stop at a bracket that closes and was not opened."""
    items: list[list[str]] = [[]]
    depth = 0
    for token in text.split():
        if token in ("(", "["):
            depth += 1
        elif token in (")", "]"):
            depth -= 1
        if depth < 0:
            break
        if token == "," and depth == 0:
            items.append([])
        else:
            items[-1].append(token)
    return [" ".join(item) for item in items]


def read_name(token: str) -> str:
    """Return a normalised name without its quotes or the default schema `public`, so that two spellings are equal.

    Case does not identify a name, as Spanner allows no two names that differ only in case.
    """
    return token.replace('"', "").removeprefix("public.")


def read_text(token: str) -> str:
    """Return the decoded text that was between the quotes of a normalised token."""
    return unquote(token[1:])

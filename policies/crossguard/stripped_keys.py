"""Before CLI 3.238, keys that begin with `__` reach Remediate alone. This puts them back for the later calls."""

import re
from typing import Any

from ..model.value import SIGNATURE
from .envelopes import decode

# Nearly every GCP resource has the bridge's own `__defaults`, which the bytes after the key show to be a list.
_MAY_HAVE_ONE = re.compile(rb"__(?!defaults\x12[\x80-\xff]*[\x00-\x7f]\x32)")


class StrippedKeys:
    def __init__(self) -> None:
        self._inputs: dict[str, bytes] = {}

    def note(self, urn: str, inputs: bytes) -> None:
        if _MAY_HAVE_ONE.search(inputs):
            self._inputs[urn] = inputs

    def restored(self, urn: str, properties: dict[str, Any]) -> Any:
        """Only the keys are taken, as a remediation may have changed the rest. Outputs are taken to echo them."""
        return _with_keys_of(decode(self._inputs[urn]), properties) if urn in self._inputs else properties


def _with_keys_of(whole: Any, shown: Any) -> Any:
    if isinstance(whole, dict) and isinstance(shown, dict):
        if SIGNATURE in whole and SIGNATURE not in shown:  # The policy SDK unwraps secrets.
            return _with_keys_of(whole.get("value"), shown)
        stripped = {key: item for key, item in whole.items() if key.startswith("__")}
        return stripped | {key: _with_keys_of(whole.get(key), item) for key, item in shown.items()}
    if isinstance(whole, list) and isinstance(shown, list) and len(whole) == len(shown):
        return list(map(_with_keys_of, whole, shown))
    return shown

"""Puts placeholders in the place of a Release's secret and unknown values, the same on both sides."""

from typing import Any

from ...model.chart import PLACEHOLDER, ListedSecret
from ...model.value import Value


def mask_hidden_values(own: Value, old: Value, new: Value) -> Any:
    """Return one side of a Release's values as plain data, with placeholders for what is secret or unknown.

    `own` is the side to return: `old` or `new`. Both sides get the same placeholders. A secret that only one side has
    is not put on the other, as adding it is an edit. None stands for a value that `own` does not have. A value that is
    secret on either side, or unknown on the new one, takes its shape from the new side, or from the old if the new is
    unknown or absent.
    """
    if own.absent and not new.unknown:
        return None
    if new.unknown or new.secret or old.secret:
        model = old if new.unknown or new.absent else new
        return _replace_with_placeholders(model)
    if own.is_map:
        keys = [*own.raw_map, *(key for key in new.raw_map if new[key].unknown and not new[key].secret)]
        return {key: mask_hidden_values(own[key], old[key], new[key]) for key in keys}
    if own.is_list:
        return [mask_hidden_values(item, old[index], new[index]) for index, item in enumerate(own.elements())]
    return own.plain()


def _replace_with_placeholders(value: Value, is_listed: bool = False) -> Any:
    """Return a value as plain data, with a placeholder for each text, secret number or unknown in it.

    Its shape, the nulls in its maps, its public numbers and even its secret booleans stay, so that the chart still
    renders. `is_listed` says that the value is inside a list, where the placeholder of a known entry is a ListedSecret.
    """
    if value.is_map:
        return {
            key: None if value[key].absent else _replace_with_placeholders(value[key], is_listed)
            for key in value.raw_map
        }
    if value.is_list:
        return [_replace_with_placeholders(item, is_listed=True) for item in value.elements()]
    is_switch = value.flag is not None and value.text is None
    if is_switch or (value.number is not None and not value.secret):
        return value.plain()
    return ListedSecret(value.text) if is_listed and not (value.unknown or value.absent) else PLACEHOLDER

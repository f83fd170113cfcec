"""JSON, YAML and TOML as plain trees in which every name is spelled as its author typed it."""

import json
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

MAX_DEPTH = 32
_MAX_ALIASED_NODES = 200_000


class LabelSyntaxError(ValueError):
    """What is wrong with a labels file, without the file's name."""


def unique_keys(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise LabelSyntaxError(f"{key!r} is there twice. Merge the two, or rename one")
        mapping[key] = value
    return mapping


def too_deep() -> LabelSyntaxError:
    return LabelSyntaxError(f"it is nested more than {MAX_DEPTH} levels deep. Flatten it")


def parse_json(text: str) -> Any:
    try:
        return json.loads(
            text, object_pairs_hook=unique_keys, parse_int=str, parse_float=str, parse_constant=str
        )
    except json.JSONDecodeError as error:
        raise LabelSyntaxError(
            f"line {error.lineno} is not valid JSON ({error.msg}). "
            "JSON takes double quotes, no comments, and no comma before a closing bracket"
        ) from error


def parse_yaml(text: str) -> Any:
    import yaml

    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # The base loaders keep `no` a string.
    try:
        # The C parser would overflow the stack on a deep tree, but not on its flat events.
        steps = (
            isinstance(event, yaml.CollectionStartEvent)
            - isinstance(event, yaml.CollectionEndEvent)
            for event in yaml.parse(text, loader)
        )
        if any(depth > MAX_DEPTH for depth in accumulate(steps)):
            raise too_deep()
        return _YamlTree().of(yaml.compose(text, loader))
    except yaml.YAMLError as error:
        cause = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
        raise LabelSyntaxError(
            f"{cause}. Indent with spaces, and put quotes around a name with : or # in it"
        ) from error


class _YamlTree:
    """Unlike `yaml.load`, it refuses a repeated name, and aliases that multiply without bound."""

    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._repeated = 0

    def of(self, node: Any) -> Any:
        if node is None:
            return None
        if id(node) in self._seen:
            self._repeated += 1 + len(node.value) // 20
            if self._repeated > _MAX_ALIASED_NODES:
                raise LabelSyntaxError(
                    f"its aliases repeat more than {_MAX_ALIASED_NODES:,} values. Use fewer aliases"
                )
        self._seen.add(id(node))
        if node.id != "mapping":
            return node.value if node.id == "scalar" else list(map(self.of, node.value))
        pairs, merged = [], {}
        for key, value in node.value:
            if key.id != "scalar":
                raise LabelSyntaxError(f"the name on line {key.start_mark.line + 1} needs quotes")
            is_null = value.id == "scalar" and not value.style and value.value in ("~", "null")
            content = None if is_null else self.of(value)
            if key.value == "<<" and not key.style and isinstance(content, dict):
                merged.update(content)
            else:
                pairs.append((self.of(key), content))
        return merged | unique_keys(pairs)


def parse_toml(text: str) -> Any:
    import tomlkit

    try:
        return _from_item(tomlkit.parse(text))
    except tomlkit.exceptions.TOMLKitError as error:
        raise LabelSyntaxError(
            f'{error}. Write each label once, as "its name" = "its description"'
        ) from error


def _from_item(item: Any) -> Any:
    if isinstance(item, dict):
        mapping: dict[str, Any] = {}
        for key, value in _body(item):
            if key is None:
                continue
            content = _from_item(value)
            if key.is_dotted():  # `rec.autos = ...` is one name; a [table] is what nests.
                content = {f"{key.key}.{name}": inner for name, inner in content.items()}
                mapping.update(content)
            else:
                _merge(mapping, {key.key: content})
        return mapping
    if isinstance(item, list):
        return list(map(_from_item, item))
    return str(item) if isinstance(item, str | bool) else item.as_string()


def _body(table: Any) -> Any:
    """The keys and values of a document or a table, as they were typed."""
    return table.body if hasattr(table, "body") else table.value.body


def _merge(mapping: dict[str, Any], more: dict[str, Any]) -> None:
    """TOML lets a table go on after another one."""
    for key, value in more.items():
        if isinstance(mapping.get(key), dict) and isinstance(value, dict):
            _merge(mapping[key], value)
        else:
            mapping[key] = value

"""Keeping a component's settings and spaCy's config file in agreement."""

import json
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

import srsly
from spacy.util import split_requirement
from thinc.api import Config

from spacy_dataless.errors import DatalessError

CONFIG_FILE, META_FILE = "config.cfg", "meta.json"
_PACKAGE = "spacy-dataless"
_FLOOR = re.compile(rf"{_PACKAGE}>=[\w.]+")


def require_savable(settings: dict[str, Any], name: str) -> None:
    """Refuse now what a save and a load would silently change: `$`, or `:` and `=` in a key."""
    # Older versions of srsly change a float's last digit, which does no harm.
    settings = {key: value for key, value in settings.items() if not isinstance(value, float)}
    if _survives(settings):
        return
    labels = settings.get("labels") or []
    each = [{k: labels[k]} for k in labels] if isinstance(labels, dict) else [[k] for k in labels]
    culprit = next((label for label in each if not _survives({"labels": label})), None)
    if culprit is None:
        key = next(key for key, value in settings.items() if not _survives({key: value}))
        raise DatalessError(
            f"spaCy's config cannot hold {key} = {settings[key]!r:.80}. Choose one without `$`."
        )
    shown = json.dumps(culprit, ensure_ascii=False)
    raise DatalessError(
        f"spaCy's config would change the label {shown} when the pipeline is saved. Leave "
        f'`labels` out of the config and call nlp.get_pipe("{name}").set_labels({shown}) with all '
        f"your labels, or put them in a labels file:\n\n[initialize.components.{name}.labels]\n"
        '@readers = "spacy_dataless.Labels.v1"\npath = "labels.yml"'
    )


def correct_saved_config(pipeline: Path, name: str, settings: dict[str, Any]) -> None:
    """Make the config that spaCy has just written say what the component now is.

    Otherwise labels that were replaced would stay in it, and pass for an override on loading.
    """
    path = pipeline / CONFIG_FILE
    config = Config().from_disk(path, interpolate=False)
    stated = config.interpolate().get("components", {}).get(name, {})
    stale = {key: value for key, value in settings.items() if stated.get(key, value) != value}
    if stale:
        config["components"][name].update(stale)
        config.to_disk(path, interpolate=False)


def declare_requirement(pipeline: Path) -> None:
    """Ask for this release or any later one in the meta.json that spaCy has just written.

    Otherwise `spacy package` would pin the pipeline to this minor version.
    """
    path = pipeline / META_FILE
    meta = srsly.read_json(path)
    # An earlier floor is raised. Whatever else the user has asked of this package stands.
    others = [line for line in meta.get("requirements", []) if not _FLOOR.fullmatch(line)]
    if _PACKAGE not in (split_requirement(line)[0] for line in others):
        floor = f"{_PACKAGE}>={version(_PACKAGE)}"
        srsly.write_json(path, meta | {"requirements": [*others, floor]})


def _survives(settings: dict[str, Any]) -> bool:
    try:
        written = Config({"component": settings}).to_str()
        return Config().from_str(written, interpolate=False).interpolate() == {
            "component": settings
        }
    except Exception:  # The parser fails in many ways, and each means the same here.
        return False

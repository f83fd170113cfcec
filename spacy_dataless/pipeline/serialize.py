"""A component on disk and in bytes, and its settings in spaCy's config."""

import json
import re
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import srsly
from spacy.util import split_requirement
from thinc.api import Config

from spacy_dataless.errors import DatalessError
from spacy_dataless.index import concepts as concept_index
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.models.classifier import Classifier
from spacy_dataless.storage.atomic import atomic_folder
from spacy_dataless.storage.bundle import MANIFEST, Bundle, is_bundle_part
from spacy_dataless.storage.outputs import LEFT_BY_FILE_BROWSERS

INDEXES = "dataless_indexes"
CONFIG_FILE, META_FILE = "config.cfg", "meta.json"
_PACKAGE = "spacy-dataless"
_FLOOR = re.compile(rf"{_PACKAGE}>=[\w.]+")

_Files = dict[str, bytes]


@dataclass(frozen=True)
class State:
    """What a component saves. `exclude` can name any field but the config."""

    config: Mapping[str, Any]
    index: ConceptIndex | None = None
    model: Classifier | None = None
    record: dict[str, Any] | None = None


def in_pipeline(folder: Path) -> bool:
    return (folder.parent / CONFIG_FILE).is_file() and (folder.parent / META_FILE).is_file()


def to_disk(folder: Path, name: str, kind: str, state: State, exclude: Collection[str]) -> None:
    bundle, index = _pack(kind, state, exclude)
    shared = in_pipeline(folder)
    if folder.is_file():
        raise DatalessError(f"{folder} is a file. Name a folder to save the component in.")
    others = sorted(entry.name for entry in folder.glob("*") if not _is_component_part(entry))
    if others and not shared:
        raise DatalessError(
            f"{folder} holds {others[0]}, which is not part of a saved component. "
            "Name a new or empty folder."
        )
    with (
        _updating_pipeline(folder.parent, name, state.config, index) if shared else nullcontext(),
        atomic_folder(folder, keep=others) as draft,
    ):
        bundle.write(draft)
        if index is not None and not shared:
            index.bundle.write(draft / INDEXES / index.fingerprint)


def from_disk(folder: Path, kind: str, exclude: Collection[str]) -> State:
    bundle, index = Bundle.read(folder, kind), None
    if (fingerprint := _wanted(bundle, "index", exclude)) is not None:
        own, shared = (home.absolute() / INDEXES / fingerprint for home in (folder, folder.parent))
        place = own if own.exists() else shared
        index = _matching(Bundle.read(place, concept_index.KIND), fingerprint, place)
    return _unpack(bundle, index, exclude)


def to_bytes(kind: str, state: State, exclude: Collection[str]) -> bytes:
    import msgspec

    bundle, index = _pack(kind, state, exclude)
    index_files = {} if index is None else index.bundle.to_files()
    return msgspec.msgpack.encode((bundle.to_files(), index_files))


def from_bytes(data: bytes, kind: str, exclude: Collection[str]) -> State:
    import msgspec

    try:
        # Not srsly, which would unpickle whatever claims to be an array of objects.
        component_files, index_files = msgspec.msgpack.decode(data, type=tuple[_Files, _Files])
    except (msgspec.DecodeError, ValueError) as error:
        raise DatalessError(
            f"These bytes are not a whole saved {kind}. Save it again with to_bytes."
        ) from error
    bundle, index = Bundle.from_files(component_files, kind), None
    if (fingerprint := _wanted(bundle, "index", exclude)) is not None:
        index = _matching(Bundle.from_files(index_files, concept_index.KIND), fingerprint, None)
    return _unpack(bundle, index, exclude)


def require_savable(settings: Mapping[str, Any], name: str) -> None:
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


def _survives(settings: dict[str, Any]) -> bool:
    try:
        written = Config({"component": settings}).to_str()
        return Config().from_str(written, interpolate=False).interpolate() == {
            "component": settings
        }
    except Exception:  # The parser fails in many ways, and each means the same here.
        return False


def users_requirements(meta: Mapping[str, Any]) -> list[str]:
    """A pipeline's requirements, but for the one that saving adds."""
    return [line for line in meta.get("requirements", []) if not _FLOOR.fullmatch(line)]


def _pack(kind: str, state: State, exclude: Collection[str]) -> tuple[Bundle, ConceptIndex | None]:
    index = None if "index" in exclude else state.index
    model, parts = (None, {}) if state.model is None or "model" in exclude else state.model.saved()
    settings = {
        "config": state.config,
        "index": index and index.fingerprint,
        "record": None if "record" in exclude else state.record,
        "model": model,
    }
    return Bundle(kind, settings, parts), index


def _unpack(bundle: Bundle, index: ConceptIndex | None, exclude: Collection[str]) -> State:
    model = _wanted(bundle, "model", exclude)
    return State(
        config=bundle.settings["config"],
        index=index,
        model=None if model is None else Classifier.restore(model, bundle),
        record=_wanted(bundle, "record", exclude),
    )


def _wanted(bundle: Bundle, field: str, exclude: Collection[str]) -> Any:
    return None if field in exclude else bundle.settings.get(field)


def _is_component_part(path: Path) -> bool:
    return path.name in (INDEXES, *LEFT_BY_FILE_BROWSERS) or is_bundle_part(path)


def _matching(bundle: Bundle, fingerprint: str, folder: Path | None) -> ConceptIndex:
    if bundle.fingerprint != fingerprint:
        raise DatalessError(
            "The saved index is not the one that the component was saved with. "
            "Copy the whole pipeline again, or override the setting `index` to change it."
        )
    return ConceptIndex.of(bundle, folder)


@contextmanager
def _updating_pipeline(
    pipeline: Path, name: str, config: Mapping[str, Any], index: ConceptIndex | None
) -> Iterator[None]:
    """All that a component writes outside its own folder. spaCy has no hook for any of it.

    - An index can take gigabytes, so components share one copy, beside their folders.
    - spaCy saves the config that the component was made with. Labels that have since been replaced
      would stay in it, and pass for an override on loading.
    - Unless meta.json names this package, `spacy package` pins it to the installed minor version.
    """
    if index is not None:
        _write_shared(pipeline / INDEXES / index.fingerprint, index)
    yield
    _remove_unused_indexes(pipeline)
    _correct_config(pipeline / CONFIG_FILE, name, config)
    _declare_requirement(pipeline / META_FILE)


def _write_shared(folder: Path, index: ConceptIndex) -> None:
    with suppress(DatalessError):
        if Bundle.read(folder, concept_index.KIND).fingerprint == index.fingerprint:
            return
    with atomic_folder(folder) as draft:
        index.bundle.write(draft)


def _remove_unused_indexes(pipeline: Path) -> None:
    used = set()
    for manifest in pipeline.glob(f"*/{MANIFEST}"):
        with suppress(ValueError, LookupError, TypeError):
            used.add(json.loads(manifest.read_bytes())["settings"]["index"])
    for manifest in list(pipeline.glob(f"{INDEXES}/*/{MANIFEST}")):
        if manifest.parent.name not in used:
            shutil.rmtree(manifest.parent, ignore_errors=True)


def _correct_config(path: Path, name: str, settings: Mapping[str, Any]) -> None:
    config = Config().from_disk(path, interpolate=False)
    stated = config.interpolate().get("components", {}).get(name, {})
    stale = {key: value for key, value in settings.items() if stated.get(key, value) != value}
    if stale:
        config["components"][name].update(stale)
        config.to_disk(path, interpolate=False)


def _declare_requirement(path: Path) -> None:
    meta = srsly.read_json(path)
    # An earlier floor is raised. Whatever else the user has asked of this package stands.
    others = users_requirements(meta)
    if _PACKAGE not in (split_requirement(line)[0] for line in others):
        floor = f"{_PACKAGE}>={version(_PACKAGE)}"
        srsly.write_json(path, meta | {"requirements": [*others, floor]})

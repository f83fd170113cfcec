"""Where a component's files go. A pipeline stores each index once, beside its components."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from spacy_dataless.errors import DatalessError
from spacy_dataless.esa import index as concept_index
from spacy_dataless.esa.index import ConceptIndex
from spacy_dataless.pipeline.config import CONFIG_FILE
from spacy_dataless.storage.atomic import atomic_folder
from spacy_dataless.storage.bundle import MANIFEST, Bundle, is_bundle_part
from spacy_dataless.storage.outputs import LEFT_BY_FILE_BROWSERS

INDEXES = "dataless_indexes"

Saved = tuple[Bundle, ConceptIndex | None]
_Files = dict[str, bytes]


def in_pipeline(folder: Path) -> bool:
    return (folder.parent / CONFIG_FILE).is_file() and (folder.parent / "meta.json").is_file()


def write(folder: Path, bundle: Bundle, index: ConceptIndex | None) -> None:
    shared = in_pipeline(folder)
    if folder.is_file():
        raise DatalessError(f"{folder} is a file. Name a folder to save the component in.")
    others = sorted(entry.name for entry in folder.glob("*") if not _is_component_part(entry))
    if others and not shared:
        raise DatalessError(
            f"{folder} holds {others[0]}, which is not part of a saved component. "
            "Name a new or empty folder."
        )
    if shared and index is not None:
        _write_shared(folder.parent / INDEXES / index.fingerprint, index)
    with atomic_folder(folder, keep=others) as draft:
        bundle.write(draft)
        if index is not None and not shared:
            index.bundle.write(draft / INDEXES / index.fingerprint)
    if shared:
        _remove_unused_indexes(folder.parent)


def read(folder: Path, kind: str) -> Saved:
    bundle = Bundle.read(folder, kind)
    if (fingerprint := bundle.settings["index"]) is None:
        return bundle, None
    own, shared = (home.absolute() / INDEXES / fingerprint for home in (folder, folder.parent))
    place = own if own.exists() else shared
    return bundle, _matching(Bundle.read(place, concept_index.KIND), fingerprint, place)


def to_bytes(bundle: Bundle, index: ConceptIndex | None) -> bytes:
    import msgspec

    index_files = {} if index is None else index.bundle.to_files()
    return msgspec.msgpack.encode((bundle.to_files(), index_files))


def from_bytes(data: bytes, kind: str) -> Saved:
    import msgspec

    try:
        # Not srsly, which would unpickle whatever claims to be an array of objects.
        component_files, index_files = msgspec.msgpack.decode(data, type=tuple[_Files, _Files])
    except (msgspec.DecodeError, ValueError) as error:
        raise DatalessError(
            f"These bytes are not a whole saved {kind}. Save it again with to_bytes."
        ) from error
    bundle = Bundle.from_files(component_files, kind)
    if (fingerprint := bundle.settings["index"]) is None:
        return bundle, None
    return bundle, _matching(Bundle.from_files(index_files, concept_index.KIND), fingerprint, None)


def _is_component_part(path: Path) -> bool:
    return path.name in (INDEXES, *LEFT_BY_FILE_BROWSERS) or is_bundle_part(path)


def _matching(bundle: Bundle, fingerprint: str, folder: Path | None) -> ConceptIndex:
    if bundle.fingerprint != fingerprint:
        raise DatalessError(
            "The saved index is not the one that the component was saved with. "
            "Copy the whole pipeline again, or override the setting `index` to change it."
        )
    return ConceptIndex.of(bundle, folder)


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

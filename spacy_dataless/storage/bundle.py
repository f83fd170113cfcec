"""The saved form of indexes and models: a manifest, plain arrays and lists of strings.

The manifest holds a checksum of every part and a fingerprint of itself, so any change to any
file is noticed before a value is used. Reading runs no code.
"""

import json
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_128_hexdigest as checksum

from spacy_dataless.errors import DatalessError

MANIFEST = "dataless.json"
FORMAT_VERSION = 3
# Larger files are memory-mapped, and so shared between processes.
MAPPED_BYTES = 32 * 2**20

Part = np.ndarray | list[str]


@dataclass(frozen=True, eq=False)
class Bundle:
    kind: str
    settings: dict[str, Any]
    parts: Mapping[str, Part] = field(default_factory=dict)

    @cached_property
    def manifest(self) -> dict[str, Any]:
        content = {
            "kind": self.kind,
            "format": FORMAT_VERSION,
            "settings": self.settings,
            "parts": {name: _describe(part) for name, part in self.parts.items()},
        }
        return {"fingerprint": _fingerprint(content), **content}

    @property
    def fingerprint(self) -> str:
        return self.manifest["fingerprint"]

    def array(self, name: str) -> np.ndarray:
        part = self.parts[name]
        assert isinstance(part, np.ndarray)
        return part

    def optional(self, name: str) -> np.ndarray | None:
        return self.array(name) if name in self.parts else None

    def strings(self, name: str) -> list[str]:
        part = self.parts[name]
        assert isinstance(part, list)
        return part

    def files(self) -> Iterator[tuple[str, memoryview]]:
        for name, part in self.parts.items():
            yield _file_name(name, self.manifest["parts"][name]), _encode(part)
        yield MANIFEST, memoryview(json.dumps(self.manifest, indent=1).encode())

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in self.files():
            (folder / name).write_bytes(content)

    def to_files(self) -> dict[str, bytes]:
        return {name: bytes(content) for name, content in self.files()}

    @classmethod
    def from_files(cls, files: Mapping[str, bytes], kind: str) -> "Bundle":
        return _decode(lambda name: np.frombuffer(files[name], np.uint8), kind, "in these bytes")

    @classmethod
    def read(cls, folder: Path, kind: str) -> "Bundle":
        def content(name: str) -> np.ndarray:
            path = folder / name
            # Windows could not replace the folder while a file in it is mapped.
            if path.stat().st_size > MAPPED_BYTES and sys.platform != "win32":
                return np.asarray(np.memmap(path, np.uint8, mode="r"))
            return np.fromfile(path, np.uint8)

        return _decode(content, kind, f"in {folder}")

    @staticmethod
    def fingerprint_in(folder: Path) -> str | None:
        """What a folder claims to hold, unchecked."""
        try:
            return json.loads((folder / MANIFEST).read_bytes())["fingerprint"]
        except (OSError, ValueError, LookupError, TypeError):
            return None


def is_bundle_part(path: Path) -> bool:
    """Whether the manifest beside a file lists it."""
    try:
        parts = json.loads((path.parent / MANIFEST).read_bytes())["parts"]
    except (OSError, ValueError, LookupError, TypeError):
        return False
    return path.name == MANIFEST or (path.stem in parts and path.suffix in (".bin", ".json"))


def is_intact_part(path: Path, kind: str | None = None) -> bool:
    """Whether a file is just what the manifest beside it says, in a bundle of this kind."""
    try:
        manifest = json.loads((path.parent / MANIFEST).read_bytes())
        _check_manifest(manifest, kind or manifest["kind"], "")
        listed = {_file_name(*part): part[1]["checksum"] for part in manifest["parts"].items()}
        return path.name == MANIFEST or listed[path.name] == checksum(path.read_bytes())
    except (OSError, ValueError, LookupError, TypeError):
        return False


def _decode(content: Callable[[str], np.ndarray], kind: str, place: str) -> Bundle:
    name = MANIFEST
    try:
        manifest = json.loads(content(name).tobytes())
        _check_manifest(manifest, kind, place)
        parts: dict[str, Part] = {}
        for part, entry in manifest["parts"].items():
            name = _file_name(part, entry)
            raw = content(Path(name).name)
            if checksum(raw.data) != entry["checksum"]:
                raise ValueError("checksum")
            if "dtype" in entry:
                parts[part] = raw.view(entry["dtype"]).reshape(entry["shape"])
            else:
                parts[part] = json.loads(raw.tobytes())
    except (DatalessError, PermissionError):
        raise
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        fault = "is missing" if isinstance(error, FileNotFoundError) else "was cut short or altered"
        raise DatalessError(
            f"The {kind} {place} is damaged: {name} {fault}. Copy it again, or build it again."
        ) from error
    bundle = Bundle(kind, manifest["settings"], parts)
    bundle.__dict__["manifest"] = manifest  # Just checked: spare a second pass over the parts.
    return bundle


def _check_manifest(manifest: dict[str, Any], kind: str, place: str) -> None:
    if manifest["format"] > FORMAT_VERSION:
        raise DatalessError(
            f"The {kind} {place} has format {manifest['format']}, and this version of "
            f"spacy-dataless reads up to format {FORMAT_VERSION}. Upgrade spacy-dataless."
        )
    content = {key: value for key, value in manifest.items() if key != "fingerprint"}
    if manifest["fingerprint"] != _fingerprint(content):
        raise ValueError("fingerprint")
    if manifest["kind"] != kind:
        raise DatalessError(
            f"What is saved {place} is of the kind {manifest['kind']!r}, not {kind!r}. "
            "Check the path."
        )


def _describe(part: Part) -> dict[str, Any]:
    entry: dict[str, Any] = {"checksum": checksum(_encode(part))}
    if isinstance(part, np.ndarray):
        entry |= {"dtype": part.dtype.str, "shape": list(part.shape)}
    return entry


def _encode(part: Part) -> memoryview:
    if isinstance(part, np.ndarray):
        return np.ascontiguousarray(part).reshape(-1).view(np.uint8).data
    return memoryview(json.dumps(part, separators=(",", ":")).encode())


def _file_name(part: str, entry: dict[str, Any]) -> str:
    return f"{part}.bin" if "dtype" in entry else f"{part}.json"


def _fingerprint(content: dict[str, Any]) -> str:
    return checksum(json.dumps(content, sort_keys=True).encode())

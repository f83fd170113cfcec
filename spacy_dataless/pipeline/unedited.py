"""Telling a pipeline as training left it from one that someone has built on."""

import json
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from thinc.api import Config

from spacy_dataless.features.languages import PLAIN_TOKENIZER, blank_language
from spacy_dataless.pipeline.serialize import CONFIG_FILE, META_FILE, users_requirements
from spacy_dataless.storage.bundle import MANIFEST, is_intact_part

_COMPONENT = "dataless_nb"
# What follows from the components, or from spaCy's version.
_DERIVED = {"components", "pipeline", "labels", "spacy_version", "spacy_git_version"}


class TrainedPipeline:
    """A folder that should hold a blank pipeline with `dataless_nb`, and nothing more."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def has_unedited(self, file: Path) -> bool:
        name = file.relative_to(self._folder).as_posix()
        try:
            blank = self._blank_files
            if name == CONFIG_FILE:
                return self._has_plain_config(_config(blank[name]))
            if name == META_FILE:
                return _stated(json.loads(file.read_bytes())) == _stated(json.loads(blank[name]))
            if name in blank:
                return name == "vocab/strings.json" or file.read_bytes() == blank[name]
            return is_intact_part(file)
        except Exception:  # Other people's files fail to parse in many ways.
            return False

    @property
    def _config(self) -> Config:
        return _config((self._folder / CONFIG_FILE).read_bytes())

    @cached_property
    def _blank_files(self) -> dict[str, bytes]:
        with TemporaryDirectory() as scratch:
            nlp = self._config["nlp"]
            is_bridged = nlp["tokenizer"] == PLAIN_TOKENIZER
            blank_language(nlp["lang"], is_bridged=is_bridged).to_disk(scratch)
            files = filter(Path.is_file, Path(scratch).rglob("*"))
            return {file.relative_to(scratch).as_posix(): file.read_bytes() for file in files}

    def _has_plain_config(self, blank: Config) -> bool:
        manifest = json.loads((self._folder / _COMPONENT / MANIFEST).read_bytes())
        stated = self._config["components"][_COMPONENT]
        blank["nlp"]["pipeline"] = [_COMPONENT]
        blank["training"]["score_weights"] = {"cats_score": 1.0}
        blank["components"] = {_COMPONENT: stated | manifest["settings"]["config"]}
        return self._config == blank


def _config(content: bytes) -> Config:
    return Config().from_bytes(content, interpolate=False)


def _stated(meta: dict[str, Any]) -> dict[str, Any]:
    stated = {key: value for key, value in meta.items() if key not in _DERIVED}
    return stated | {"requirements": users_requirements(meta)}

"""A sentence-transformers model, which needs the extra `encoder`."""

import json
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

import numpy as np

from spacy_dataless.errors import DatalessError, import_extra
from spacy_dataless.progress import progress_bar

_TEXTS_AT_ONCE = 1024
# Encoders read a few hundred words; tokenizing the rest would be wasted.
_LONGEST_TEXT = 5000

# What an encoder wants before each kind of input, as in {"label": "query: ", "text": "passage: "}.
Prompts = Mapping[str, str]
Role = Literal["label", "text"]

_any_device = ContextVar("any_device", default=False)
_forked = False


def _note_fork() -> None:
    global _forked
    _forked = True


if hasattr(os, "register_at_fork"):  # Windows has no fork.
    os.register_at_fork(after_in_child=_note_fork)


@contextmanager
def on_any_device() -> Iterator[None]:
    """Let encoders take a GPU unasked. This is for commands, whose users cannot call prefer_gpu."""
    token = _any_device.set(True)
    try:
        yield
    finally:
        _any_device.reset(token)


class Encoder:
    """Named as on the Hugging Face hub or by its folder, or restored from its `files`."""

    def __init__(
        self,
        name: str,
        files: Mapping[str, np.ndarray] | None = None,
        prompts: Prompts | None = None,
    ) -> None:
        self.name = name
        self.prompts = dict(prompts or {})
        self._files = files

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoder, (self.name, self.files(), self.prompts)

    def encode(self, texts: Sequence[str], role: Role = "text") -> np.ndarray:
        """Texts x dimensions, each of unit length."""
        if _forked:
            # The parent's OpenMP threads are not copied by a fork, and torch would wait for them.
            _torch().set_num_threads(1)
        blocks = []
        with progress_bar("Encoding", unit="texts", total=len(texts)) as bar:
            for start in range(0, len(texts), _TEXTS_AT_ONCE):
                block = [
                    text[:_LONGEST_TEXT].encode(errors="replace").decode()
                    for text in texts[start : start + _TEXTS_AT_ONCE]
                ]
                blocks.append(
                    self._model.encode(
                        block,
                        prompt=self.prompts.get(role),
                        normalize_embeddings=True,
                        show_progress_bar=False,
                    )
                )
                bar.update(len(block))
        return np.concatenate(blocks, dtype=np.float32)

    def trade_precision_for_speed(self) -> None:
        """Compute in bfloat16, where the processor has it: three times as fast."""
        torch = _torch()
        if torch.cpu.get_capabilities().get("avx512_bf16"):
            self._model.to(torch.bfloat16)

    def files(self) -> Mapping[str, np.ndarray]:
        """All that is needed to restore the model, with its weights as safetensors."""
        if self._files is None:
            with tempfile.TemporaryDirectory() as folder:
                self._model.save(folder, create_model_card=False, safe_serialization=True)
                self._files = {
                    path.relative_to(folder).as_posix(): np.fromfile(path, np.uint8)
                    for path in sorted(Path(folder).rglob("*"))
                    if path.is_file()
                }
        return self._files

    @cached_property
    def _model(self) -> Any:
        library = import_extra(
            "sentence_transformers", extra="encoder", purpose="A sentence encoder"
        )
        if self._files is None:
            try:
                return library.SentenceTransformer(self.name, device=torch_device())
            except (OSError, ValueError) as error:
                raise DatalessError(
                    f"Cannot load the encoder {self.name!r}. Give a sentence-transformers model "
                    f"by its folder or its name on the Hugging Face hub. The cause: {error}"
                ) from error
        _refuse_code(self._files)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for name, content in self._files.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                content.tofile(Path(folder, name))
            return library.SentenceTransformer(folder, device=torch_device(), local_files_only=True)


def _torch() -> ModuleType:
    return import_extra("torch", extra="encoder", purpose="A sentence encoder")


def torch_device() -> str | None:
    """Where spaCy computes: on the CPU, unless prefer_gpu or require_gpu has been called."""
    from thinc.api import get_torch_default_device

    return None if _any_device.get() else str(get_torch_default_device())


def _refuse_code(files: Mapping[str, np.ndarray]) -> None:
    """sentence-transformers trusts a local folder, which a downloaded pipeline must not exploit."""
    modules = json.loads(files["modules.json"].tobytes())
    paths = [Path(name) for name in files] + [Path(module["path"]) for module in modules]
    if (
        any(not module["type"].startswith("sentence_transformers.") for module in modules)
        or any(path.anchor or ".." in path.parts for path in paths)
        or any(path.suffix in (".py", ".bin", ".pt", ".pkl") for path in paths)
    ):
        raise DatalessError(
            "The saved encoder holds code of its own, and loading never runs any. "
            "Train again with a standard sentence-transformers model."
        )

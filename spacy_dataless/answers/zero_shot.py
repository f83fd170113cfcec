"""A Hugging Face zero-shot model as an oracle, which needs the extra `zero-shot`."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from spacy_dataless.answers.base import Oracle, excerpt
from spacy_dataless.answers.choices import Choices
from spacy_dataless.errors import DatalessError, import_extra
from spacy_dataless.index.encoder import torch_device

TASK = "zero-shot-classification"
TEMPLATE = "This example is {}."
_LABELS_AT_ONCE = 16


class ZeroShotOracle(Oracle):
    """An entailment model, by its name on the hub or its folder, or as a transformers pipeline."""

    def __init__(self, model: Any, template: str = TEMPLATE) -> None:
        if template.count("{}") != 1:
            raise DatalessError(
                f"The template must have one {{}}, where a label goes, as in {TEMPLATE!r}."
            )
        self._model = fspath(model) if isinstance(model, PathLike) else model
        self._template = template
        source = self._model if isinstance(self._model, str) else model.model.name_or_path
        self.name = f"zero-shot:{Path(source).name if Path(source).exists() else source}"

    def replies(self, texts: Sequence[str], choices: Choices) -> Iterator[dict[str, float] | None]:
        hypotheses = {
            label.name: self._template.replace("{}", ", ".join(label.keywords))
            for label in choices.labels.classes
        }
        for text in texts:
            if not text.strip():
                yield None
                continue
            result = self._pipeline(
                excerpt(text),
                candidate_labels=list(dict.fromkeys(hypotheses.values())),
                hypothesis_template="{}",
                multi_label=choices.may_be_none,
                batch_size=_LABELS_AT_ONCE,
            )
            found = dict(zip(result["labels"], result["scores"], strict=True))
            scores = {name: found[hypothesis] for name, hypothesis in hypotheses.items()}
            if choices.exclusive and (total := sum(scores.values())):
                # Where none may fit, the best label's entailment is the chance that one does.
                any_fits = max(scores.values()) if choices.may_be_none else 1
                scores = {name: any_fits * score / total for name, score in scores.items()}
            yield scores

    @cached_property
    def _pipeline(self) -> Any:
        """Loaded for the first question, which a rerun may never ask."""
        pipeline = self._load() if isinstance(self._model, str) else self._model
        if pipeline.entailment_id == -1:
            raise DatalessError(
                f'The model of {self.name!r} has no "entailment" class, so its scores would mean '
                "nothing. Give one that was trained on NLI, such as facebook/bart-large-mnli."
            )
        return pipeline

    def _load(self) -> Any:
        for module in ("torch", "transformers"):
            library = import_extra(module, extra="zero-shot", purpose="A zero-shot oracle")
        try:
            return library.pipeline(
                TASK, self._model, device=torch_device(), trust_remote_code=False
            )
        except (OSError, ValueError) as error:
            raise DatalessError(
                f"Cannot load the zero-shot model {self._model!r}. Give its folder, or its name "
                f"on the Hugging Face hub. The cause: {error}"
            ) from error

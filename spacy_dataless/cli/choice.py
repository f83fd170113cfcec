"""The options that describe a classifier, and the classifier that they describe."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from spacy_dataless.cli.terminal import tell
from spacy_dataless.errors import DatalessError

if TYPE_CHECKING:
    from spacy.language import Language
    from typing_extensions import Self

    from spacy_dataless.io.corpus import Corpus
    from spacy_dataless.labels import Labels
    from spacy_dataless.pipeline.base import Categorizer

_BEST_OF_MANY = 5


def apply_top_k(component: "Categorizer", top_k: int | None) -> None:
    """Follow --top-k, or else the model's own setting, or else keep the best of a long list."""
    if top_k is not None:
        component.set_top_k(top_k or None)
    elif component.settings.top_k is None and component.classifier.labels.is_large:
        component.set_top_k(_BEST_OF_MANY)
        tell(
            f"Keeping the best {_BEST_OF_MANY} of {len(component.labels):,} labels for each text. "
            "--top-k changes that."
        )


@dataclass(frozen=True)
class LabelOptions:
    labels: Annotated[
        Path | None,
        Option("--labels", help="A labels file: JSON, YAML, TOML, a table, or a name a line."),
    ] = None
    labels_id: Annotated[str | None, Option(help="That file's column of ids.")] = None
    labels_name: Annotated[str | None, Option(help="Its column of names.")] = None
    labels_parent: Annotated[str | None, Option(help="Its column of parents.")] = None
    labels_description: Annotated[str | None, Option(help="Its column of descriptions.")] = None
    label: Annotated[list[str] | None, Option("--label", help="A label. Repeat for each.")] = None
    index: Annotated[Path | None, Option(help="An index folder.  [default: bundled]")] = None
    lang: Annotated[
        str | None, Option(help="A language code, or xx for several.  [default: the texts']")
    ] = None
    representation: Annotated[str, Option(help="esa, or words (which needs no index).")] = "esa"
    multi_label: Annotated[bool, Option("--multi-label", help="Score each label alone.")] = False
    abstain: Annotated[bool, Option("--abstain", help="Give off-topic texts no label.")] = False
    fallback: Annotated[str | None, Option(help="The label for off-topic texts.")] = None
    threshold: Annotated[
        float | None, Option(help="For --abstain, --fallback and --multi-label.  [default: 0.5]")
    ] = None
    dense: Annotated[str | None, Option(help="A sentence-transformers model to add.")] = None
    keep_encoder: Annotated[
        bool, Option("--keep-encoder", help="Run that model on every text, not only to teach.")
    ] = False
    label_prompt: Annotated[str | None, Option(help="What that model wants before a label.")] = None
    text_prompt: Annotated[str | None, Option(help="What that model wants before a text.")] = None

    def given_labels(self) -> "Labels | None":
        from spacy_dataless.io.label_files import read_label_file

        if self.labels is not None and self.label:
            raise DatalessError("Give the labels one way: --labels FILE, or --label NAME for each.")
        roles = ("id", "name", "parent", "description")
        columns = {role: getattr(self, f"labels_{role}") for role in roles}
        if self.labels is None:
            if named := [role for role in roles if columns[role] is not None]:
                raise DatalessError(
                    f"--labels-{named[0]} names a column of --labels FILE. Give one."
                )
            return self.label or None
        if not (self.labels.suffix or self.labels.expanduser().exists()):
            raise DatalessError(
                f"There is no labels file {self.labels}. To name the labels themselves, "
                "write --label NAME for each."
            )
        return read_label_file(self.labels, **columns)

    def for_texts(self, texts: "Corpus | Sequence[str] | None") -> "Self":
        """With the texts' language, unless the user, an index or a model has named one."""
        from spacy_dataless.features.noticing import notice_language

        named = self.lang, self.index, getattr(self, "model", None)
        if texts is None or any(named) or self.representation != "esa":
            return self
        found = notice_language(texts if isinstance(texts, Sequence) else texts.peek())
        if found.lang != "en":
            tell(f"{found} To choose otherwise, give --lang.")
        return replace(self, lang=found.lang)

    def settings(self) -> dict[str, Any]:
        """As `dataless_textcat` and `train` name them."""
        return {
            "index": None if self.index is None else str(self.index),
            "representation": self.representation,
            "exclusive_classes": not self.multi_label,
            "abstain": self.abstain,
            "fallback": self.fallback,
            "dense": self.dense,
            "keep_encoder": self.keep_encoder,
            "label_prompt": self.label_prompt,
            "text_prompt": self.text_prompt,
            **({} if self.threshold is None else {"threshold": self.threshold}),
        }


@dataclass(frozen=True)
class ClassifierChoice(LabelOptions):
    """Labels with their settings, or else a model."""

    model: Annotated[
        str | None, Option(help="A saved or installed pipeline, in place of labels.")
    ] = None
    component: Annotated[str | None, Option(help="Which of the model's classifiers to use.")] = None

    @property
    def inputs(self) -> tuple[str | Path | None, ...]:
        return self.labels, self.model, self.index

    def check_labels_output(
        self, output: Path | None, corpus: "Corpus | None", force: bool
    ) -> None:
        from spacy_dataless.io.output import check_output
        from spacy_dataless.io.streams import ending

        check_output(output, corpus, self.inputs, force)
        if output is not None and ending(output) not in (".yml", ".yaml", ".json", ".toml"):
            raise DatalessError(f"{output} cannot hold keywords. End it in .yml, .json or .toml.")

    def open(self, needs_labels: bool = True) -> tuple["Language", "Categorizer"]:
        from spacy_dataless.api import blank_textcat, labels_only

        if self.model is not None:
            return self._from_model(self.model)
        if self.component is not None:
            raise DatalessError("--component names a part of --model. Give both, or neither.")
        if (labels := self.given_labels()) is not None:
            return labels_only(labels, lang=self.lang, **self.settings())
        if needs_labels:
            raise DatalessError(
                "There are no labels. Give --label sports --label business, --labels FILE, "
                "or --model DIR."
            )
        return blank_textcat(lang=self.lang, **self.settings())

    def _from_model(self, model: str) -> tuple["Language", "Categorizer"]:
        from spacy_dataless.pipeline.base import Categorizer
        from spacy_dataless.storage.pipelines import load_pipeline

        alone = ClassifierChoice(model=model, component=self.component, threshold=self.threshold)
        if extra := [key for key, value in vars(self).items() if value != vars(alone)[key]]:
            option = "--" + extra[0].replace("_", "-")
            raise DatalessError(f"A model has its own labels and settings. Leave {option} out.")
        nlp = load_pipeline(model)
        found = {name: pipe for name, pipe in nlp.pipeline if isinstance(pipe, Categorizer)}
        name = self.component or (next(iter(found)) if len(found) == 1 else None)
        if name is None or name not in found:
            raise DatalessError(
                f"Choose one of the model's classifiers with --component: {', '.join(found)}."
                if found
                else f"{model} has no dataless_textcat or dataless_nb. Give a pipeline that has."
            )
        if self.threshold is not None:
            found[name].set_threshold(self.threshold)
        return nlp, found[name]

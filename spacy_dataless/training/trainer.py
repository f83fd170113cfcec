"""The one training path, behind `train`, the command and `spacy assemble`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from spacy_dataless.errors import DatalessError
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.index.encoder import Encoder
from spacy_dataless.io.documents import Source
from spacy_dataless.labels import Labels, LabelSet
from spacy_dataless.models.classifier import TEXT, Classifier
from spacy_dataless.models.decision import Mode
from spacy_dataless.models.encoder_head import encode_labels
from spacy_dataless.models.label_table import Knowledge, nearest_label, term_space
from spacy_dataless.models.label_terms import LabelTerms
from spacy_dataless.parallel import open_workers
from spacy_dataless.parallel.threads import thread_count, thread_limit
from spacy_dataless.storage.spill import open_spill
from spacy_dataless.training.dataset import Dataset
from spacy_dataless.training.documents import Inquiry, Labelled, labelled, unlabelled
from spacy_dataless.training.export import export
from spacy_dataless.training.gradient import run_descent
from spacy_dataless.training.many_labels import (
    ManyLabelsTrained,
    UnscoredDataset,
    adapted,
    coarse_teacher,
)
from spacy_dataless.training.placement import Placement
from spacy_dataless.training.priors import choose_prior, counts_by_class, known_shares
from spacy_dataless.training.questions import learn_from_answers
from spacy_dataless.training.record import NEAR_COPIES
from spacy_dataless.training.rote import ViewValues, run_rote
from spacy_dataless.training.schedules import FixedCounts
from spacy_dataless.training.self_trained import SelfTrained
from spacy_dataless.training.self_training import Task, run_rounds
from spacy_dataless.training.strategies import Descent, Rote, Strategy
from spacy_dataless.training.targets import gold_matrix
from spacy_dataless.training.teachers import TableTeacher, Teacher, trust_in_names
from spacy_dataless.training.views import teacher_models, view_learners

NONE_OF_THESE = "(none of these)"
FEWEST_DOCUMENTS = 4
MOST_CLASSES_IN_ROUNDS = 2000  # Each takes several megabytes there.
_NO_START = (
    "No document has a word that points to any label, so training cannot start. Check the "
    "corpus's language, describe the labels in its words, or give labelled examples."
)
_ONE_PASS = "a large label set is learned in one pass"
_RARE_WORDS = "A word that the index lacks is known once five distinct documents hold it."


@dataclass(frozen=True)
class TrainingRequest:
    """What to learn from, and how."""

    labels: LabelSet
    mode: Mode
    knowledge: Knowledge
    strategy: Strategy
    corpus: Source | None = None
    examples: Sequence[Labelled] = ()
    shares: Mapping[str, float] | None = None
    encoder: Encoder | None = None
    keep_encoder: bool = False
    names_given: bool = True  # Or else found in the examples.
    teacher: Teacher | None = None  # By default, the labels-only scores.
    inquiry: Inquiry | None = None

    @property
    def corrects(self) -> bool:
        """Whether answers correct the result of the rounds, which then see none of their labels."""
        return self.inquiry is not None or (self.strategy.corrects and bool(self.examples))

    @property
    def needs_rounds(self) -> bool:
        """Whether it takes full tables. A large label set does without, given the defaults."""
        is_plain = self.strategy.corrects and self.strategy.fields == (TEXT,)
        has_more = self.shares or self.encoder or self.teacher
        return not (self.labels.is_large and is_plain and not has_more)


def read_examples(
    source: Source | None, labels: Labels | None, mode: Mode, strategy: Strategy
) -> tuple[list[Labelled], LabelSet]:
    """The examples, and the label set, which they supply if there is none."""
    known = None if labels is None else LabelSet(labels, mode.fallback)
    examples = [] if source is None else list(labelled(source, strategy.fields, known, mode))
    if source is not None and not examples:
        raise DatalessError(
            'None of the examples has a label. Give each a "label", a list of "labels", or '
            'gold "cats", or name their column (--label-column, or label_column in Python and '
            'configs). In Python, pairs such as ("a text", "its label") work too. '
            "An audit's answers are held out, and never count as examples."
        )
    if labels is None and examples:
        # The examples say what these names mean, "other" as much as any.
        found = sorted({name for example in examples for name in example.labels})
        return examples, LabelSet(found, mode.fallback, literal=True)
    return examples, known or LabelSet(labels, mode.fallback)


def train_classifier(
    request: TrainingRequest, processes: int | None = None, scheduler: str | None = None
) -> tuple[Classifier, dict[str, Any]]:
    """The classifier, and the record of its training."""
    with self_train(request, processes, scheduler) as trained:
        answered = trained.examples
        findings: dict[str, Any] = {}
        if request.corrects:
            classifier, answered, findings = learn_from_answers(trained, request.inquiry)
        else:
            classifier = trained.classifier(trained.model, answered)
    return classifier, trained.record | findings | {"examples": len(answered)}


@contextmanager
def self_train(
    request: TrainingRequest, processes: int | None = None, scheduler: str | None = None
) -> Iterator[SelfTrained]:
    """Run the rounds, and keep their dataset for answers to correct the result."""
    labels, strategy = request.labels, request.strategy
    mode = request.mode.for_labels(labels)
    names = labels.class_names
    if mode.may_reject:
        names += (labels.fallback or NONE_OF_THESE,)
    if request.needs_rounds and len(labels.classes) > MOST_CLASSES_IN_ROUNDS:
        raise DatalessError(
            f"There are {len(labels.classes):,} labels, and over {MOST_CLASSES_IN_ROUNDS:,} only "
            "the default training works. Leave out the strategy, views, shares and any encoder."
        )
    if request.knowledge.index is None and "words" not in strategy.views:
        raise DatalessError(
            'The view "concepts" needs an index. Leave the representation at "esa".'
        )
    schedule, given_shares = strategy.schedule, request.shares
    if isinstance(schedule, FixedCounts) and schedule.added:
        schedule = replace(schedule, added=counts_by_class(schedule.added, labels, names))
        if mode.exclusive_classes and not mode.may_reject:
            given_shares = given_shares or schedule.added
    shares = known_shares(given_shares, labels, names, mode.exclusive_classes)
    gold = gold_matrix(request.examples, labels, names, mode)
    corrects, knowledge = request.corrects, request.knowledge
    if (teacher := request.teacher) is None:
        untrained = nearest_label(labels, mode, knowledge, warn=not request.examples)
        teacher = TableTeacher(untrained) if request.needs_rounds else coarse_teacher(untrained)
    label_terms = LabelTerms.of(labels, knowledge.policy, knowledge.terms())
    space = term_space(label_terms, knowledge, mode if request.needs_rounds else Mode())
    trust = 1.0
    if not corrects:
        trust = trust_in_names(teacher, request.examples, gold, request.names_given)
    more = () if request.corpus is None else unlabelled(request.corpus, strategy.fields)
    placement = Placement(request.examples, more)
    if isinstance(schedule, Rote):
        if request.inquiry is not None:
            raise DatalessError("The rote strategy cannot use an oracle. Leave the strategy out.")
        values = ViewValues(placement.texts(), strategy.fields, gold)
    with (
        open_spill() as spill,
        thread_limit(processes),
        ThreadPoolExecutor(thread_count()) as threads,
    ):
        with open_workers(processes, scheduler) as workers:

            def dataset(encoder: Encoder | None) -> Dataset:
                return (Dataset if request.needs_rounds else UnscoredDataset)(
                    values if isinstance(schedule, Rote) else placement.texts(),
                    strategy.fields,
                    space,
                    teacher,
                    example_count=len(placement.leading),
                    class_count=len(names),
                    encoder=encoder,
                    spill=spill,
                    workers=workers,
                    threads=threads,
                    may_be_rare=_rare_words_allowed(request),
                )

            if corrects and request.examples and request.corpus is not None:
                placement.find_in_corpus(spill)
            corpus, examples = placement.count(dataset, request.encoder)
        _require_enough(corpus, request)
        learned = corpus
        if corrects:  # The rounds then see the examples' texts, and none of their labels.
            learned, gold = corpus.as_unlabelled(), gold[:0]
        gold.resize((len(corpus), len(names)))
        record = {"documents": corpus.given_count, **corpus.findings}
        if not request.needs_rounds:
            classifier = adapted(untrained, corpus)
            prior = choose_prior(None, mode, learned, gold)
            record |= {"strategy": "centroids", "views": [], "rounds": [], "stopped": _ONE_PASS}
            yield ManyLabelsTrained(
                Task(learned, [], [], gold, prior, labels, mode, names, trust),
                cast(Any, classifier.tables[TEXT]),
                *(record, examples, corpus.example_count, None, teacher, request.names_given, None),
                adapted=classifier,
            )
            return
        unworded = len(names) - len(labels.classes)  # "None of these" has no words of its own.
        embedded = None
        if request.encoder is not None:
            embedded = np.pad(encode_labels(labels, request.encoder), ((0, unworded), (0, 0)))
        bags = label_terms.positive + [{}] * unworded
        task = Task(
            learned,
            teacher_models(corpus, teacher, embedded, len(names)),
            view_learners(corpus, strategy.views, bags, space, knowledge, embedded),
            gold,
            choose_prior(shares, mode, learned, gold),
            labels,
            mode,
            names,
            trust,
        )
        if isinstance(schedule, Descent):
            outcome = run_descent(task, strategy, schedule, shares)
        elif isinstance(schedule, Rote):
            outcome = run_rote(task, strategy, values)
        else:
            outcome = run_rounds(task, strategy, schedule)
        if not (corrects or request.examples or len(outcome.predictions.joint)):
            raise DatalessError(_NO_START)
        model, drifted = export(task, outcome, request.keep_encoder, shares)
        record = {
            "strategy": "correction" if corrects else strategy.name,
            "views": list(dict.fromkeys(each.view for each in task.learners)),
            **record,
            "rounds": outcome.rounds,
            "stopped": outcome.stopped,
            "backed_off": round(drifted, 2),
            **outcome.findings,
        }
        yield SelfTrained(
            task,
            model,
            record,
            examples,
            corpus.example_count,
            shares,
            teacher,
            request.names_given,
            request.encoder if request.keep_encoder else None,
        )


def _rare_words_allowed(request: TrainingRequest) -> Callable[[str], bool] | None:
    """Which terms beyond the teacher's a model may hold, however few documents have them."""
    if isinstance(request.strategy.schedule, Rote):
        return bool  # The method is its list of values.
    if request.knowledge.index is not None:
        return None
    from spacy_dataless.lexicon.views import is_coarse_feature

    # The bundled index's words are public, whether the model uses the index or not.
    public = ConceptIndex.open().vocabulary.ids if request.knowledge.policy.lang == "en" else {}
    return lambda term: term in public or bool(is_coarse_feature(term))


def _require_enough(corpus: Dataset, request: TrainingRequest) -> None:
    if request.corpus is not None and not corpus.given_count:
        raise DatalessError("The corpus is empty. Give one with texts in it, or leave it out.")
    for name, field in corpus.fields.items():
        if not field.mentions and len(corpus.fields) > 1:
            raise DatalessError(
                f"No document has the view {name!r}, or none has a known word in it. A view is a "
                "column, a span group or a Doc extension: check its name. " + _RARE_WORDS
            )
        if not field.mentions:
            raise DatalessError(
                f"No document has a known word in {name!r}. Check the field's name. {_RARE_WORDS}"
            )
    usable = np.count_nonzero(corpus.sample.usable)
    copies = corpus.findings["set_aside"][NEAR_COPIES] if usable else 0
    if usable + copies < (1 if request.examples or request.inquiry else FEWEST_DOCUMENTS):
        raise DatalessError(
            f"The corpus has {usable} document(s) with known words, and training needs at least "
            f"{FEWEST_DOCUMENTS}. Give more text, or use dataless_textcat, which needs none."
        )

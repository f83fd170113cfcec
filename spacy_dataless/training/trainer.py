"""The one training path, behind `train`, the command and `spacy assemble`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from spacy_dataless.errors import DatalessError
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.index.encoder import Encoder
from spacy_dataless.io.documents import Source
from spacy_dataless.labels import Labels, LabelSet
from spacy_dataless.models.classifier import TEXT, Classifier
from spacy_dataless.models.decision import Mode
from spacy_dataless.models.encoder_head import encode_labels
from spacy_dataless.models.label_table import Knowledge, label_space, nearest_label
from spacy_dataless.parallel import Workers, open_workers
from spacy_dataless.parallel.threads import thread_count, thread_limit
from spacy_dataless.storage.spill import Spill, open_spill
from spacy_dataless.training.dataset import Dataset
from spacy_dataless.training.documents import Inquiry, Labelled, labelled, unlabelled
from spacy_dataless.training.export import export
from spacy_dataless.training.gradient import run_descent
from spacy_dataless.training.many_labels import ManyLabelsTrained, adapted, coarse_teacher
from spacy_dataless.training.placement import Placement
from spacy_dataless.training.priors import choose_prior, counts_by_class, known_shares
from spacy_dataless.training.questions import learn_from_answers
from spacy_dataless.training.record import NEAR_COPIES
from spacy_dataless.training.rote import ViewValues, run_rote
from spacy_dataless.training.schedules import FixedCounts, Schedule
from spacy_dataless.training.self_trained import SelfTrained
from spacy_dataless.training.self_training import Outcome, Task, run_rounds
from spacy_dataless.training.strategies import Descent, Rote, Strategy
from spacy_dataless.training.targets import class_names, gold_matrix
from spacy_dataless.training.teachers import TableTeacher, Teacher, trust_in_names
from spacy_dataless.training.trained import Answered, Trained, with_example_hashes
from spacy_dataless.training.views import teacher_models, view_learners

FEWEST_DOCUMENTS = 4
MOST_CLASSES_IN_ROUNDS = 2000  # Each takes several megabytes there.
# Fewer shards are counted before other processes have started, unless words must be segmented.
_SHARDS_FOR_PROCESSES = 10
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
        if request.corrects:
            classifier, answered, findings = learn_from_answers(trained, request.inquiry)
        else:  # The rounds have learned from the examples already.
            (classifier, findings), answered = trained.corrected({}), trained.examples
    record = trained.record | findings | {"examples": len(answered)}
    return with_example_hashes(classifier, answered), record


@contextmanager
def self_train(
    request: TrainingRequest, processes: int | None = None, scheduler: str | None = None
) -> Iterator[Trained]:
    """Learn from the texts, and keep their dataset for answers to correct the result."""
    _require_possible(request)
    training = _Training(request)
    fewest_shards = 2 if request.knowledge.policy.segmenter else _SHARDS_FOR_PROCESSES
    with (
        open_spill() as spill,
        thread_limit(processes),
        ThreadPoolExecutor(thread_count()) as threads,
    ):
        with open_workers(processes, scheduler, fewest_shards) as workers:
            corpus, examples = training.count(spill, workers, threads)
        _require_enough(corpus, request)
        learn = training.learn_in_rounds if request.needs_rounds else training.learn_in_one_pass
        yield learn(corpus, examples)


class _Training:
    """A request's steps. All that needs no corpus comes first, so that mistakes show at once."""

    def __init__(self, request: TrainingRequest) -> None:
        self._request, labels = request, request.labels
        self._mode = mode = request.mode.for_labels(labels)
        self._names = class_names(labels, mode)
        self._schedule, self._shares = _schedule_and_shares(request, mode, self._names)
        self._gold = gold_matrix(request.examples, labels, self._names, mode)
        # Only the rounds' tables need a sketch, which a mode that may reject asks for.
        space = label_space(labels, request.knowledge, mode if request.needs_rounds else Mode())
        self._label_terms, self._space = space
        if (teacher := request.teacher) is None:
            self._untrained = nearest_label(
                labels, mode, request.knowledge, warn=not request.examples, space=space
            )
            teacher = (TableTeacher if request.needs_rounds else coarse_teacher)(self._untrained)
        self._teacher = teacher
        fields = request.strategy.fields
        texts = () if request.corpus is None else unlabelled(request.corpus, fields)
        self._placement = Placement(request.examples, texts)
        if isinstance(self._schedule, Rote):
            self._values = ViewValues(self._placement.texts(), fields, self._gold)

    def count(self, spill: Spill, workers: Workers, threads: Executor) -> tuple[Dataset, Answered]:
        request, placement = self._request, self._placement

        def dataset(encoder: Encoder | None) -> Dataset:
            return Dataset(
                self._values if isinstance(self._schedule, Rote) else placement.texts(),
                request.strategy.fields,
                self._space,
                self._teacher,
                example_count=len(placement.leading),
                class_count=len(self._names) if request.needs_rounds else 1,
                encoder=encoder,
                spill=spill,
                workers=workers,
                threads=threads,
                may_be_rare=_rare_words_allowed(request),
            )

        if request.corrects and request.examples and request.corpus is not None:
            placement.find_in_corpus(spill)
        return placement.count(dataset, request.encoder)

    def learn_in_one_pass(self, corpus: Dataset, examples: Answered) -> Trained:
        record = _record("centroids", [], corpus, [], _ONE_PASS)
        return ManyLabelsTrained(corpus, examples, record, adapted(self._untrained, corpus))

    def learn_in_rounds(self, corpus: Dataset, examples: Answered) -> Trained:
        request, task = self._request, self._task(corpus)
        outcome = self._run(task)
        if not (request.corrects or request.examples or len(outcome.predictions.joint)):
            raise DatalessError(_NO_START)
        model, drifted = export(task, outcome, request.keep_encoder, self._shares)
        strategy = "correction" if request.corrects else request.strategy.name
        views = list(dict.fromkeys(each.view for each in task.learners))
        record = _record(strategy, views, corpus, outcome.rounds, outcome.stopped)
        return SelfTrained(
            corpus,
            examples,
            record | {"backed_off": round(drifted, 2)} | outcome.findings,
            task,
            model,
            self._shares,
            self._teacher,
            request.names_given,
            request.encoder if request.keep_encoder else None,
        )

    def _task(self, corpus: Dataset) -> Task:
        request, names, labels = self._request, self._names, self._request.labels
        if request.corrects:  # The rounds then see the examples' texts, and none of their labels.
            corpus, gold, trust = corpus.as_unlabelled(), self._gold[:0], 1.0
        else:
            gold = self._gold.copy()
            trust = trust_in_names(self._teacher, request.examples, gold, request.names_given)
        gold.resize((len(corpus), len(names)))
        unworded = len(names) - len(labels.classes)  # "None of these" has no words of its own.
        bags, embedded = self._label_terms.positive + [{}] * unworded, None
        if request.encoder is not None:
            embedded = np.pad(encode_labels(labels, request.encoder), ((0, unworded), (0, 0)))
        teachers = teacher_models(corpus, self._teacher, embedded, len(names))
        views = request.strategy.views
        learners = view_learners(corpus, views, bags, self._space, request.knowledge, embedded)
        prior = choose_prior(self._shares, self._mode, corpus, gold)
        return Task(corpus, teachers, learners, gold, prior, labels, self._mode, names, trust)

    def _run(self, task: Task) -> Outcome:
        strategy, schedule = self._request.strategy, self._schedule
        if isinstance(schedule, Descent):
            return run_descent(task, strategy, schedule, self._shares)
        if isinstance(schedule, Rote):
            return run_rote(task, strategy, self._values)
        return run_rounds(task, strategy, schedule)


def _record(
    strategy: str, views: list[str], corpus: Dataset, rounds: list[dict[str, Any]], stopped: str
) -> dict[str, Any]:
    return {
        "strategy": strategy,
        "views": views,
        "documents": corpus.given_count,
        **corpus.findings,
        "rounds": rounds,
        "stopped": stopped,
    }


def _schedule_and_shares(
    request: TrainingRequest, mode: Mode, names: tuple[str, ...]
) -> tuple[Schedule | Descent | Rote, np.ndarray | None]:
    """Both by class. Counts to add for each label also tell the labels' shares."""
    schedule, shares = request.strategy.schedule, request.shares
    if isinstance(schedule, FixedCounts) and schedule.added:
        schedule = replace(schedule, added=counts_by_class(schedule.added, request.labels, names))
        if mode.exclusive_classes and not mode.may_reject:
            shares = shares or schedule.added
    return schedule, known_shares(shares, request.labels, names, mode.exclusive_classes)


def _require_possible(request: TrainingRequest) -> None:
    class_count, strategy = len(request.labels.classes), request.strategy
    if request.needs_rounds and class_count > MOST_CLASSES_IN_ROUNDS:
        raise DatalessError(
            f"There are {class_count:,} labels, and over {MOST_CLASSES_IN_ROUNDS:,} only "
            "the default training works. Leave out the strategy, views, shares and any encoder."
        )
    if request.knowledge.index is None and "words" not in strategy.views:
        raise DatalessError(
            'The view "concepts" needs an index. Leave the representation at "esa".'
        )
    if isinstance(strategy.schedule, Rote) and request.inquiry is not None:
        raise DatalessError("The rote strategy cannot use an oracle. Leave the strategy out.")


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

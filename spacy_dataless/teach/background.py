"""The one thread that fits models. Requests take what it last published, and never wait for it."""

import warnings
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any

from spacy_dataless.errors import DatalessError, DatalessWarning
from spacy_dataless.labels import LabelSet
from spacy_dataless.models.classifier import TEXT, Classifier
from spacy_dataless.progress import showing_progress
from spacy_dataless.teach.evaluation import Evaluation
from spacy_dataless.teach.learner import Examples, Learner, open_learner
from spacy_dataless.teach.learning_curve import LearningCurve
from spacy_dataless.teach.session import Model, Session

_FEWEST_WAITING = 3  # Questions, below which the next round is chosen.

Job = Callable[[], Any]


@dataclass(eq=False)
class _Fitted:
    """How far the work has come for one label set."""

    labels: LabelSet
    learner: Learner | None  # None if training failed.
    examples: Examples | None = None
    classifier: Classifier | None = None
    evaluation: Evaluation | None = None
    chosen_at: int = -1  # The session's version when questions were last chosen.


class Background:
    def __init__(self, session: Session) -> None:
        self._session, self._resources = session, ExitStack()
        self._fitted: _Fitted | None = None
        self._jobs: dict[str, tuple[Hashable, Future[Any]]] = {}  # The latest of each name.
        self._waiting: dict[str, Job] = {}
        self._is_stopped = False
        self.curve = LearningCurve()
        self.activity: str | None = None
        self.notices: list[str] = []  # Warnings and errors from the latest self-training.
        self.revision = 0  # Rises with all that it publishes.

    def __enter__(self) -> "Background":
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def run(self, tell: Callable[[str], None] = lambda message: None) -> None:
        """Work until `stop`. If the first training fails, so does this."""
        session = self._session
        while not self._is_stopped:
            version, told = session.version, self.notices
            has_worked = self.step()
            for notice in () if self.notices is told else self.notices:
                tell(f"Warning: {notice}")
            with session.lock:
                if not (has_worked or self._waiting or self._is_stopped):
                    self.activity = None
                    if version == session.version:
                        session.lock.wait(1)  # On Windows, Ctrl-C cannot end a wait.

    def stop(self) -> None:
        with self._session.lock:
            self._is_stopped = True
            self._session.lock.notify_all()

    def job(self, name: str, version: Hashable, work: Job) -> Future[Any]:
        """Have the work done, unless it has been for this version of what it depends on."""
        with self._session.lock:
            if name not in self._jobs or self._jobs[name][0] != version:
                self._jobs[name], self._waiting[name] = (version, Future()), work
                self._session.lock.notify_all()
            return self._jobs[name][1]

    def latest(self, name: str) -> Future[Any] | None:
        return self._jobs[name][1] if name in self._jobs else None

    def doubts(self) -> dict[int, Any]:
        """As a job."""
        fitted = self._fitted
        if fitted is None or fitted.learner is None or fitted.examples is None:
            return {}
        return fitted.learner.doubts(fitted.examples)

    def step(self) -> bool:
        """Do each kind of work that is due, once, so that quick answers cannot starve any."""
        session, revision = self._session, self.revision
        with session.lock:
            labels, examples = session.labels, session.answers.examples()
        fitted = self._fitted
        if labels is not None:
            if (
                fitted is None
                or fitted.labels is not labels
                or (fitted.learner is not None and not fitted.learner.holds(examples))
            ):
                fitted = self._self_train(labels, examples)
            if fitted.learner is not None:
                with showing_progress(False):
                    self._update(fitted, fitted.learner, examples)
        self._do_a_job()
        return self.revision != revision

    def _self_train(self, labels: LabelSet, examples: Examples) -> _Fitted:
        session, is_first = self._session, self._fitted is None and self._session.version == 0
        self.activity, self._fitted = "Training on the texts", _Fitted(labels, None)
        self._resources.close()
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", DatalessWarning)
            try:
                opening = open_learner(session.settings, session.texts, labels, examples)
                self._fitted.learner = self._resources.enter_context(opening)
                errors = []
            except DatalessError as error:
                if is_first:
                    raise
                errors = [str(error)]
        own = (str(each.message) for each in caught if each.category is DatalessWarning)
        with self._publishing(self._fitted):
            self.curve, self.notices = LearningCurve(), [*errors, *dict.fromkeys(own)]
        return self._fitted

    def _update(self, fitted: _Fitted, learner: Learner, examples: Examples) -> None:
        session = self._session
        if examples != fitted.examples or fitted.classifier is None:
            self.activity = "Learning from the answers"
            classifier = learner.classifier(examples)
            classifier.predict({TEXT: ["warm"]})  # Or a request would pay for its set-up.
            fitted.examples, fitted.classifier = examples, classifier
        if fitted.evaluation is None or fitted.evaluation.draw.classifier is not fitted.classifier:
            self._publish_model(fitted, learner, examples, fitted.classifier)
            self.activity = "Measuring the model"
            with session.lock:
                size, held_out = session.audit_size, frozenset(session.answers.audited())
            fitted.evaluation = evaluation = Evaluation.of(
                fitted.classifier, len(examples), session.texts, size, held_out
            )
            with self._publishing(fitted) as is_current:
                self.curve.add(examples, evaluation.predicted())
                if is_current and session.model is not None:
                    session.model = replace(session.model, evaluation=evaluation)
        else:
            self._choose(fitted, learner, examples)
        if (first := self.curve.wanted(examples)) is not None:
            self.activity = "Drawing the chart"
            predicted = fitted.evaluation.predicted(learner.classifier(first))
            with self._publishing(fitted):
                self.curve.add(first, predicted)

    def _publish_model(
        self, fitted: _Fitted, learner: Learner, examples: Examples, classifier: Classifier
    ) -> None:
        session, is_new = self._session, fitted.evaluation is None
        spare = learner.random_questions() if is_new else session.order.spare
        self._choose(fitted, learner, examples, afresh=is_new)
        with self._publishing(fitted) as is_current:
            if is_current:
                session.order.spare = spare
                session.model = Model(classifier, evaluation=fitted.evaluation)

    def _choose(
        self, fitted: _Fitted, learner: Learner, examples: Examples, afresh: bool = False
    ) -> None:
        session = self._session
        with session.lock:
            waiting = [] if afresh else session.order.waiting(session.answers)
            if len(waiting) >= _FEWEST_WAITING or fitted.chosen_at == session.version:
                return
            fitted.chosen_at = session.version
            closed = {question.key for question in session.answers.entries}
        closed.update(session.texts.keys[position] for position in waiting)
        chosen = learner.questions(examples, closed)
        with self._publishing(fitted):
            session.order.chosen = waiting + chosen

    def _do_a_job(self) -> None:
        with self._session.lock:
            if not self._waiting:
                return
            self.activity = name = next(iter(self._waiting))
            work, future = self._waiting.pop(name), self._jobs[name][1]
        try:
            with showing_progress(False):
                future.set_result(work())
        except (DatalessError, OSError) as error:
            future.set_exception(error)
        self.revision += 1

    @contextmanager
    def _publishing(self, fitted: _Fitted) -> Iterator[bool]:
        """Yields whether the labels are still those that the work was for."""
        with self._session.lock:
            yield fitted.labels is self._session.labels
            self.revision += 1

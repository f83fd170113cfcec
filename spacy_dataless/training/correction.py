"""Learning from answers: correct the self-trained model, and let the corpus spread the gain.

Every step is linear in the features, so the result is still one table for each field.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, issparse, vstack

from spacy_dataless.models.logistic import Design, Link, Problem, Sigmoids, Softmax, fit_correction
from spacy_dataless.training import rejecting
from spacy_dataless.training.calibration import temperature_for
from spacy_dataless.training.dataset import Shard
from spacy_dataless.training.fields import FieldRows
from spacy_dataless.training.learners import (
    Discriminant,
    PseudoLabels,
    Space,
    WordBayes,
    word_space,
)
from spacy_dataless.training.priors import KnownShares
from spacy_dataless.training.selection import chance_of_fair_shares
from spacy_dataless.training.self_training import TEACHING, Task


@dataclass(frozen=True)
class CorrectionRule:
    # Prior deviations of a typical document's logit, from each kind of feature.
    dense: float = 3.5
    words: float = 3.2
    bias: float = 1.0
    teacher_multiple: float = 0.4  # Of the labels-only scores, before any answer is seen.
    # The corpus then takes the corrected labels, and learners fitted on it get these parts.
    rounds: int = 2
    bayes_part: float = 0.25
    discriminant_part: float = 0.3
    # Few answers, or answers that were chosen for one class, move a good model by chance as well.
    half_kept_answers: float = 20.0
    one_class_loss: float = 0.5
    # But enough of the change is kept, and a little more, for this share of them to stand.
    upheld_answers: float = 0.8
    clearance: float = 0.05
    # What those rounds, and the held-out fifth of the answers, add to the validated accuracy.
    accuracy_gain: float = 0.04
    # New texts score less sure than those that the rounds fitted, and more so with many classes.
    sharpening: float = 0.06  # For each unit of the log of their number.


RULE = CorrectionRule()
_COMPARED_EXAMPLES, _DIRECTIONS, _FAINTEST_TARGET = 500, 64, 0.03


class Answers(NamedTuple):
    documents: np.ndarray  # Their positions in the dataset, rising.
    targets: np.ndarray  # documents x classes, with "none of these" where that is a class


@dataclass(frozen=True, eq=False)
class _Block:
    """Features of one field, scaled by their prior: its terms, or a projection of them."""

    space: Space
    mean: np.ndarray

    def of(self, shard: Shard) -> Any:
        return shard.features[self.space.field] @ self.space.basis


class Corrector:
    """Holds what does not depend on the answers, so that refitting is quick."""

    def __init__(self, task: Task, base: FieldRows, shares: np.ndarray | None) -> None:
        self._task, self._corpus, self._shares = task, task.corpus, shares
        self._exclusive = task.mode.exclusive_classes
        self.link: Link = Softmax() if self._exclusive else Sigmoids(rejecting.RULE.rivalry)
        # Where classes are exclusive, "none of these" competes as one of them, from zero.
        self._extra = int(self._exclusive and task.mode.may_reject)
        self.class_count = len(task.labels.classes) + self._extra
        padded = {
            name: (np.pad(rows, ((0, 0), (0, self._extra))), np.pad(bias, (0, self._extra)))
            for name, (rows, bias) in base.items()
        }
        self.base = _combined((task.trust_in_names, padded))  # Names may be codes, or mislead.
        self._sample = self._corpus.sample.where(self._corpus.sample.usable)
        self._blocks = [block for name in base for block in self._blocks_of(name)]
        scores = self._corpus.scores(self.base, self._sample)
        teacher = {
            each.field: (each.full_rows()[:, : self.class_count], np.zeros(self.class_count))
            for each in task.teachers
            if each.field in base
        }
        self._others = [
            self._standardised(each, self._spread(scores)) for each in (self.base, teacher)
        ]

    def corrected(
        self, answers: Answers, quickly: bool = False
    ) -> tuple[FieldRows, dict[str, Any]]:
        """The model, and findings for the record. For choosing questions, `quickly` is enough."""
        corpus, link = self._corpus, self.link
        examples, targets = corpus.take(answers.documents), answers.targets[:, : self.class_count]
        design, columns = self._design(examples)
        base = corpus.scores(self.base, examples)
        usual = link.probabilities(corpus.scores(self.base, self._sample))
        some = slice(None, None, 1 + len(targets) // _COMPARED_EXAMPLES)
        features = Design(design.blocks[: len(self._blocks)])
        fair = chance_of_fair_shares(usual, link.probabilities(base), targets, features.gram(some))
        # What choosing by label would have added to the logits. It is not the model's to learn.
        expected = usual.mean(axis=0) + 1e-6
        chosen = (targets.sum(axis=0) + expected / 2) / (len(targets) + 0.5)
        base += (1 - fair) * (link.logits_of(chosen) - link.logits_of(expected))
        others = np.array([corpus.scores(each, examples) for each in self._others], np.float32)
        multiples = np.array([0, RULE.teacher_multiple * self._task.trust_in_names])
        found = fit_correction(
            Problem(design, base.astype(np.float32), others, multiples, targets, link), not quickly
        )
        change = self._linear_term(design.split(found.weights), columns)
        model = _combined(
            (1, self.base), *zip(found.multiples, self._others, strict=True), (1, change)
        )
        model = _combined((found.temperature, model))
        if self._exclusive and not quickly:
            scores = corpus.scores(model, self._sample)
            model = self._spread_through_corpus(model, scores, answers, found.reliabilities)
            model = self._as_sure_as(self._moderated(model, examples, targets, fair), scores)
            if self._extra and not targets[:, -1].any():  # No answer shows what has no label.
                model = _shifted(model, (1 - fair) * self._rejecting_as_before(model))
            if self._shares is not None:
                scores = corpus.scores(model, self._sample)
                model = _shifted(model, KnownShares(self._shares).bias(scores, None, 1.0))
        findings = {"chosen_by_label": round(1 - fair, 2), "random_answers": round(found.noise, 2)}
        return model, findings

    def against_none(self, model: FieldRows) -> FieldRows:
        """The model as a classifier's tables hold it."""
        if not self._extra:
            return model
        return {name: rejecting.less_the_last(*arrays) for name, arrays in model.items()}

    def points(self, shard: Shard) -> np.ndarray:
        """Documents x dimensions, in which similar texts lie close."""
        dense = [block for block in self._blocks if not issparse(block.space.basis)]
        if dense:
            return np.hstack([block.of(shard) - block.mean for block in dense])
        parts, random = [], np.random.default_rng(0)
        for block in self._blocks:  # Random directions keep the distances between bags of words.
            directions = random.standard_normal((len(block.mean), _DIRECTIONS), np.float32)
            parts.append(block.of(shard) @ directions - block.mean @ directions)
        return np.hstack(parts)

    def _rejecting_as_before(self, model: FieldRows) -> np.ndarray:
        """Offsets by which "none of these" keeps its share, which sharper classes would take."""
        offsets = np.zeros(self.class_count)
        scores = (self._corpus.scores(each, self._sample) for each in (self.base, model))
        before, after = (own[:, :-1].max(axis=1) - own[:, -1] for own in scores)
        if 0 < (share := np.mean(before < 0)) < 1:
            offsets[-1] = np.quantile(after, share)
        return offsets

    def _blocks_of(self, name: str) -> Iterator[_Block]:
        learners = (each.learner for each in self._task.learners)
        dense = [each.space() for each in learners if isinstance(each, Discriminant)]
        spaces = [(space, RULE.dense) for space in dense if space.field == name]
        if (field := self._corpus.fields.get(name)) is not None:
            spaces.append((word_space(name, field), RULE.words))
        features = self._sample.features[name][self._sample.evidence[name]]
        for space, deviation in spaces:
            points, count = features @ space.basis, max(features.shape[0], 1)
            mean = points.sum(axis=0) / count
            variance = (points * points).sum() / count - mean @ mean
            # Texts that are all alike, or a single one, have no variance to go by.
            scale = np.float32(
                deviation / np.sqrt(max(variance, 0.1 * (mean @ mean), 1e-9) * len(self.base))
            )
            scaled = Space(name, space.basis * scale, partial(_scaled, space.full_rows, scale))
            yield _Block(scaled, mean * scale)

    def _design(self, examples: Shard) -> tuple[Design, list[np.ndarray]]:
        """With a last block for each field's bias; and for each other block, the columns in use."""
        blocks, columns = [], []
        for block in self._blocks:
            points, present = block.of(examples), examples.evidence[block.space.field]
            used = np.unique(points.indices) if issparse(points) else np.arange(len(block.mean))
            counted = points[:, used] * present[:, None].astype(np.float32)
            counted = counted.tocsr() if issparse(counted) else counted
            blocks.append((counted, block.mean[used], present.astype(np.float32)))
            columns.append(used)
        presences = np.transpose([examples.evidence[name] for name in self.base]) * self._bias_scale
        blocks.append((presences, np.zeros(len(self.base), np.float32), presences[:, 0]))
        return Design(blocks), columns

    @property
    def _bias_scale(self) -> np.float32:
        return np.float32(RULE.bias / np.sqrt(len(self.base)))

    def _linear_term(self, weights: list[np.ndarray], columns: list[np.ndarray]) -> FieldRows:
        *own_weights, biases = weights
        rows: dict[str, Any] = dict.fromkeys(self.base, 0)
        bias = dict(zip(self.base, self._bias_scale * biases.astype(np.float64), strict=True))
        for block, own, used in zip(self._blocks, own_weights, columns, strict=True):
            whole = np.zeros((len(block.mean), self.class_count), np.float32)
            whole[used] = own
            rows[block.space.field] += block.space.full_rows(whole)
            bias[block.space.field] -= block.mean @ whole
        return {name: (rows[name], bias[name]) for name in self.base}

    def _spread_through_corpus(
        self, corrected: FieldRows, scores: np.ndarray, answers: Answers, reliabilities: np.ndarray
    ) -> FieldRows:
        """Self-training from the corrected model, whose mean `scores` on the sample stay."""
        corpus, model = self._corpus, corrected
        parts = {WordBayes: RULE.bayes_part, Discriminant: RULE.discriminant_part}
        weights = TEACHING.example_weight * reliabilities[:, None] * answers.targets
        rows, classes = np.nonzero(weights > _FAINTEST_TARGET)
        shape = (len(corpus), self.class_count)
        given = csr_array((weights[rows, classes], (answers.documents[rows], classes)), shape)
        if not (spread := self._spread(scores)):
            return corrected
        for _ in range(RULE.rounds):
            membership = csr_array(given + self._pseudo_labels(model, answers), dtype=np.float32)
            labels = PseudoLabels(membership, membership.sum(axis=0), corpus.class_sums(membership))
            terms = [(1 - sum(parts.values()), self._standardised(corrected, 1))]
            for kind, part in parts.items():
                fitted = [
                    e.learner.fit(labels)
                    for e in self._task.learners
                    if isinstance(e.learner, kind)
                ]
                each_alone = [
                    (1, {each.field: (each.full_rows(), np.zeros(self.class_count))})
                    for each in fitted
                    if each.field in corrected
                ]
                if each_alone:
                    terms.append((part, self._standardised(_combined(*each_alone), 1)))
            model = _shifted(self._standardised(_combined(*terms), spread), scores.mean(axis=0))
        return model

    def _moderated(
        self, model: FieldRows, examples: Shard, targets: np.ndarray, fair: float
    ) -> FieldRows:
        """Part of the way back to the model without answers, but not so far as to undo them."""
        scores, pair = self._corpus.scores, (self.base, model)
        before, after = (self._spread(scores(each, self._sample)) for each in pair)
        if min(before, after) < 1e-6:
            return model
        # Names that the answers belie leave nothing to go back to.
        scale, given = self._task.trust_in_names * after / before, targets.argmax(axis=1)[:, None]
        old, new = (scores(each, examples) for each in pair)
        behind = scale * (old - np.take_along_axis(old, given, 1)).clip(min=0)
        ahead = np.take_along_axis(new, given, 1) - new
        needed = (behind / (behind + np.abs(ahead) + 1e-9)).max(axis=1) * (ahead.min(axis=1) == 0)
        least = min(np.quantile(needed, RULE.upheld_answers, method="higher") + RULE.clearance, 1)
        kept = len(targets) / (len(targets) + RULE.half_kept_answers)
        kept *= 1 - (1 - fair) * RULE.one_class_loss * targets.mean(axis=0).max()
        kept = max(least, kept)
        return _combined((kept, model), ((1 - kept) * scale, self.base))

    def _as_sure_as(self, model: FieldRows, scores: np.ndarray) -> FieldRows:
        """`scores` are the corrected model's on the sample, which cross-validation has scaled."""
        confidence = self.link.probabilities(scores).max(axis=1).mean()
        confidence += min(RULE.accuracy_gain, (1 - confidence) / 4)
        factor = temperature_for(self._corpus.scores(model, self._sample), confidence)
        return _combined((factor * (1 + RULE.sharpening * np.log(self.class_count)), model))

    def _pseudo_labels(self, model: FieldRows, answers: Answers) -> csr_array:
        """Documents x classes: each unanswered document in its best class, by its probability."""

        def label(shard: Shard) -> csr_array:
            chances = self.link.probabilities(self._corpus.scores(model, shard))
            rows = np.flatnonzero(shard.usable & ~np.isin(shard.documents, answers.documents))
            best = chances[rows].argmax(axis=1)
            return csr_array((chances[rows, best], (rows, best)), chances.shape)

        return vstack(list(self._corpus.map(label)), format="csr")

    def _spread(self, scores: np.ndarray) -> float:
        """How much the scores differ between documents, where that can change a decision."""
        if self._exclusive:
            scores = scores - scores.mean(axis=1, keepdims=True)
        return float((scores - scores.mean(axis=0)).std())

    def _standardised(self, model: FieldRows, spread: float) -> FieldRows:
        """With this spread, and in each field a mean score of zero."""
        centred = {}
        for name, (rows, bias) in model.items():
            own = self._corpus.scores({name: (rows, bias)}, self._sample)
            centred[name] = rows, bias - own.sum(axis=0) / max(self._sample.evidence[name].sum(), 1)
        found = self._spread(self._corpus.scores(centred, self._sample))
        return _combined((spread / found if found > 1e-6 else 0, centred))


def _scaled(
    function: Callable[[np.ndarray], np.ndarray], scale: np.float32, weights: np.ndarray
) -> np.ndarray:
    return function(weights * scale)


def _combined(*terms: tuple[float, FieldRows]) -> FieldRows:
    """A weighted sum of models, each of which may lack some fields."""
    total: FieldRows = {}
    for factor, model in terms:
        for name, (rows, bias) in model.items():
            rows, bias = rows * np.float32(factor), bias * float(factor)
            if name in total:
                rows += total[name][0]
                bias += total[name][1]
            total[name] = rows, bias
    return total


def _shifted(model: FieldRows, offsets: np.ndarray) -> FieldRows:
    return {name: (rows, bias + offsets / len(model)) for name, (rows, bias) in model.items()}

"""The audit stays fair, no answer is lost, and the files give the page's model."""

import json
import random

import numpy as np
import pytest
import spacy

import spacy_dataless
from spacy_dataless import DatalessError
from spacy_dataless.insight.audit.draw import Draw
from spacy_dataless.teach import browsing, learner
from spacy_dataless.teach.answers import QuestionId
from spacy_dataless.teach.asking import deciding_words
from spacy_dataless.teach.finishing import finish
from spacy_dataless.teach.label_changes import Add, Edit, Merge, NewLabel, Remove
from spacy_dataless.teach.learning_curve import expected_gain
from spacy_dataless.teach.session import Conflict
from spacy_dataless.teach.standing import standing
from tests.teach.tickets import LABELS, MISSING, TICKETS, tickets

APP = NewLabel(MISSING, ["app", "crash", "software"])


def id_of(question):
    return QuestionId.parse(question["id"])


def labels_in(teaching):
    return [row.get("label", row.get("labels")) for row in teaching.rows()]


def test_the_audit_is_the_random_order_whatever_the_person_does(start, textcat):
    teaching, rng = start().fit(), random.Random(0)
    changes = [Add([APP]), Edit("billing", "money", ["invoice"]), Remove("account")]
    for change in [*changes, Merge("returns", "delivery")]:
        for _ in range(25):
            session, chance = teaching.session, rng.random()
            teaching.answer(1, say=(lambda _: None) if chance < 0.1 else None)
            if chance > 0.85:
                session.undo(session.answers.last)
            elif chance > 0.7:
                earlier = rng.choice(list(session.answers.entries))
                session.answer(earlier, ("delivery",), correcting=True)
        teaching.session.change_labels(change)
        teaching = start().fit()
    audited = [row["text"] for row in teaching.rows() if row.get("purpose") == "audit"]
    unrelated = textcat(["cats", "dogs"]).pipeline[0][1].classifier
    drawn = [row.item.texts[0] for row in Draw(unrelated, list(TICKETS), 100, 0).rows]
    assert len(audited) > 10
    assert audited == drawn[: len(audited)]
    assert not teaching.session.model.classifier.examples.find([drawn])
    assert len({row["text"] for row in teaching.rows()}) == len(teaching.rows())


def test_no_guess_about_an_audits_text_is_shown_and_no_copy_of_it_is_taught(start, tmp_path):
    truth = tickets(45)
    truth |= {text.upper(): topic for text, topic in truth.items()}
    teaching = start(truth=truth).fit()
    session, asked = teaching.session, teaching.answer(1000)
    audits = [question for question in asked if question["audit"]]
    assert [question["audit"] for question in asked[:6]] == [False, False, True] * 2
    assert len(audits) == 15
    assert len({question["text"].upper() for question in asked}) == len(asked)
    assert all(bool(question["guesses"]) != question["audit"] for question in asked)
    with pytest.raises(DatalessError, match="shows no guess"):
        deciding_words(session, id_of(audits[0]))
    with pytest.raises(DatalessError, match="not among the questions"):
        session.answer(id_of(audits[0])._replace(is_audit=False), ("billing",))
    shown = {text.upper() for text in teaching.fit().session.evaluation.shown}
    assert len(shown) == 30
    assert not shown & {question["text"].upper() for question in audits}
    assert teaching.question() is None


@pytest.mark.parametrize("option", [None, "--multi-label"])
def test_the_written_files_give_the_pages_model_and_figures(start, dataless, tmp_path, option):
    teaching = start(exclusive_classes=option is None).fit()
    teaching.answer(20)
    teaching.session.change_labels(Edit("billing", "money", ["invoice", "payment"]))
    teaching.fit().answer(15)
    teaching.answer(3, say=lambda _: None)
    session, files, texts = teaching.fit().session, teaching.files, list(TICKETS)
    outcome = finish(session)
    words = ["--labels", files.labels, "--examples", files.answers, *filter(None, [option])]
    assert dataless("train", teaching.corpus, tmp_path / "again", *words).exit_code == 0
    live = session.model.classifier.predict({"text": texts}).scores
    for folder in (files.pipeline, tmp_path / "again"):
        nlp = spacy.load(folder)
        assert (nlp.get_pipe("dataless_nb").predict_texts(texts) == live).all()
    audit = spacy_dataless.audit(teaching.corpus, nlp, answers=files.answers)
    assert (
        audit.accuracy == outcome["accuracy"] == standing(session, teaching.background)["accuracy"]
    )
    assert (audit.answered, audit.passed) == (11, 1)
    assert f"{audit.accuracy.estimate:.1%}" in files.report.read_text("utf-8")


def test_only_a_change_of_labels_repeats_self_training(start, monkeypatch):
    runs, self_train = [], learner.self_train
    monkeypatch.setattr(learner, "self_train", lambda *given: runs.append(1) or self_train(*given))
    teaching = start().fit()
    models = set()
    for _ in range(3):
        teaching.answer(6)
        models.add(teaching.fit().session.model.classifier)
    assert (len(runs), len(models)) == (1, 3)
    teaching.session.change_labels(Edit("delivery", "post", ["parcel"]))
    # Questions go on meanwhile, with the earlier model under the new names.
    guesses = dict(teaching.answer(1)[0]["guesses"])
    assert set(guesses) == {"billing", "post", "account", "returns"}
    teaching.fit()
    assert len(runs) == 2


def test_answers_follow_their_labels(start):
    teaching = start().fit()
    said = iter([("billing",), ("returns",), ("billing",), (), ("account",), (), None])
    asked, change = teaching.answer(7, say=lambda _: next(said)), teaching.session.change_labels
    assert labels_in(teaching) == ["billing", "returns", "billing", None, "account", [], None]
    change(Edit("billing", "money", []))
    change(Merge("account", "returns"))
    assert labels_in(teaching) == ["money", "returns", "money", None, "returns", [], None]
    assert teaching.session.labels.to_mapping() == {
        "money": ["money"],
        "delivery": ["delivery", "shipping"],
        "returns": ["returns", "refund", "account", "login"],
    }
    change(Remove("money"))
    assert labels_in(teaching) == [None, "returns", None, None, "returns", [], None]
    assert teaching.question(audit_only=True)["id"] == asked[2]["id"]
    change(Add([NewLabel("money"), NewLabel("other")]))
    assert labels_in(teaching) == ["money", "returns", "money", [], "returns", [], None]
    # Every audit answer is asked again, and of the others those that found no label.
    assert [n for n, row in enumerate(teaching.rows()) if row.get("recheck")] == [2, 3, 5]
    again = teaching.answer(1, audit_only=True, say=lambda _: None)
    assert again[0]["earlier"]["labels"] == ("money",)
    assert labels_in(teaching)[2] == "money"
    assert "recheck" not in teaching.rows()[2]


def test_a_labels_id_is_no_keyword_and_outlasts_changes(start):
    session = start({"tea": ["id=7"], "bread": ["loaf", "id=9"], "cake": []}).session
    listed = browsing.label_list(session)["labels"]
    assert [(own["keywords"], own["id"]) for own in listed] == [
        (["loaf"], "9"),
        ([], None),
        ([], "7"),
    ]
    session.change_labels(Edit("tea", "drinks", ["coffee"]))
    session.change_labels(Merge("bread", "cake"))
    assert session.labels.to_mapping() == {"drinks": ["coffee", "id=7"], "cake": ["cake", "loaf"]}


def test_a_removed_label_leaves_a_texts_other_labels(start):
    teaching = start(exclusive_classes=False).fit()
    teaching.answer(1, say=lambda _: ("billing", "returns"))
    teaching.session.change_labels(Remove("billing"))
    assert labels_in(teaching) == ["returns"]
    teaching.session.change_labels(Add([NewLabel("billing")]))
    assert labels_in(teaching) == [["billing", "returns"]]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (Add([NewLabel("  ")]), "Type a name"),
        (Add([NewLabel("Billing")]), "already"),
        (Add([NewLabel("a"), NewLabel("a")]), "Rename one"),
        (Add([NewLabel("???")]), "no word in it"),
        (Edit("billing", "returns", []), "merge them"),
        (Merge("billing", "billing"), "another label"),
        (Remove("gone"), "another tab"),
        (Remove("misc"), "--fallback"),
    ],
)
def test_a_refused_change_changes_nothing(start, change, message):
    teaching = start(fallback="misc")
    before = teaching.files.labels.read_bytes()
    with pytest.raises(DatalessError, match=message):
        teaching.session.change_labels(change)
    assert teaching.files.labels.read_bytes() == before


@pytest.mark.parametrize("failing", [1, 2, 3])
def test_a_crash_within_a_rename_loses_no_answer(start, monkeypatch, failing):
    teaching = start()
    question = QuestionId(next(iter(teaching.session.texts.reserved)), True)
    teaching.session.answer(question, ("billing",))
    replace, calls = type(teaching.corpus).replace, []

    def crashing(draft, target):
        calls.extend([1] * (target.parent == teaching.corpus.parent))
        if len(calls) == failing:
            raise KeyboardInterrupt
        return replace(draft, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(type(teaching.corpus), "replace", crashing)
        teaching.session.change_labels(Edit("billing", "money", []))
    assert labels_in(start()) == ["money" if failing == 3 else "billing"]


def test_a_repeated_request_counts_once_and_a_second_opinion_is_refused(start):
    teaching = start().fit()
    session, question = teaching.session, id_of(teaching.question())
    for _ in range(2):
        session.answer(question, ("billing",))
    with pytest.raises(Conflict):
        session.answer(question, ("returns",))
    assert labels_in(teaching) == ["billing"]
    session.answer(question, ("returns",), correcting=True)
    session.undo(question)
    assert labels_in(teaching) == ["billing"]
    session.undo(question)
    with pytest.raises(Conflict):
        session.undo(question)
    assert (teaching.rows(), id_of(teaching.question())) == ([], question)


def test_another_oracles_answers_and_an_editors_are_kept(start, tmp_path):
    teaching = start()

    def oracle(texts):
        return [{TICKETS[text].replace(MISSING, "account"): 0.9} for text in texts]

    path = teaching.files.answers
    nlp = spacy_dataless.train(teaching.corpus, LABELS, oracle=oracle, budget=20, answers=path)
    spacy_dataless.audit(teaching.corpus, nlp, oracle=oracle, budget=10, answers=path)
    theirs = teaching.rows()
    assert teaching.question() is None  # It has read them, and has no model yet.
    asked = teaching.fit().answer(9)
    assert not {question["text"] for question in asked} & {row["text"] for row in theirs}
    own = {"oracle": "me", "label": "billing", "text": "Not from the corpus, about a fee.", "x": 1}
    with path.open("a") as file:
        file.write(json.dumps(own) + "\n")
    teaching.session.answer(id_of(asked[0]), None, correcting=True)
    assert teaching.rows()[:30] == theirs
    assert teaching.rows()[-1] == own
    assert teaching.fit().session.model.classifier.examples.find([[own["text"]]])
    assert spacy_dataless.audit(teaching.corpus, nlp, answers=path).answered == 13
    teaching.session.change_labels(Edit("billing", "money", []))
    assert {"money": 0.9} in [row.get("scores") for row in teaching.rows()]
    assert finish(teaching.session)["accuracy"] is not None


def test_the_command_resumes_with_the_pages_labels_unless_its_own_are_newer(start):
    grown = LABELS | {"spam": ["spam"]}
    start()
    assert "spam" in start(grown).session.labels.names
    start(grown).session.change_labels(Remove("billing"))
    for labels in (grown, None):
        assert start(labels).session.labels.names == ("delivery", "account", "returns", "spam")
    with pytest.raises(DatalessError, match="changed on the page"):
        start(LABELS)


def test_wrong_answers_are_doubted_first_but_never_an_audits(start):
    truth = {text: topic for text, topic in TICKETS.items() if topic != MISSING}
    teaching = start(truth=truth).fit()
    asked = teaching.answer(60)
    parcels = [question for question in asked if truth[question["text"]] == "delivery"]
    parcels = [own for own in parcels if "log in" not in own["text"]]  # That would be no mistake.
    wrong = [next(own for own in parcels if own["audit"] == audit) for audit in (False, True)]
    for question in wrong:
        teaching.session.answer(id_of(question), ("account",), correcting=True)
    listed = browsing.answer_list(teaching.session, teaching.fit().background.doubts(), "")[
        "answers"
    ]
    doubted = {row["id"]: row["guess"] for row in listed if row["guess"]}
    assert doubted[wrong[0]["id"]] == ("delivery",)
    assert list(doubted) == [row["id"] for row in listed[: len(doubted)]]
    assert len(doubted) < 8
    assert not any(row["audit"] and row["guess"] for row in listed)


def test_texts_that_fit_no_label_have_a_share_too(start):
    teaching = start().fit()
    asked = teaching.answer(20, audit_only=True)
    name, share, low, high = standing(teaching.session, teaching.background)["shares"][-1]
    unfit = sum(TICKETS[question["text"]] == MISSING for question in asked)
    assert (name, share) == (None, pytest.approx(unfit / 20))
    assert 0 < low < share < high


def test_the_chart_is_the_same_after_a_restart(start):
    teaching = start({**LABELS, MISSING: APP.keywords}).fit()
    for _ in range(4):
        teaching.answer(12)
        teaching.fit()
    before = standing(teaching.session, teaching.background)
    assert [point[0] for point in before["curve"]] == [0, 10, 20, 30, 32]
    again = start(None).fit()
    assert standing(again.session, again.background) == before


def test_a_changed_prediction_gains_the_difference_of_the_scores():
    before, now = np.eye(3, dtype=bool)[[0, 0, 1, 2]], np.eye(3, dtype=bool)[[0, 1, 0, 2]]
    scores = np.array([[1, 0, 0], [0.1, 0.7, 0.2], [0.5, 0.4, 0.1], [0, 0, 1]])
    assert expected_gain(before, now, scores) == pytest.approx((2 / 4, (0.6 + 0.1) / 4))


def test_named_columns_go_into_the_answers(start, dataless, tmp_path):
    rows = [{"title": text[:9], "body": f"{text[9:]} \ud83d"} for text in tickets(40)]
    (tmp_path / "tickets.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    teaching = start(text_column=["title", "body"]).fit()
    teaching.answer(6, say=lambda _: ("billing",))
    assert all({key: row[key] for key in ("title", "body")} in rows for row in teaching.rows())
    assert len(teaching.fit().session.model.classifier.examples.labels) == 4
    assert finish(teaching.session)["accuracy"] is not None


def test_labels_that_are_mere_codes_are_learned_from_answers(start):
    codes = {"billing": "Q17", "delivery": "Q23"}
    truth = {text: codes[topic] for text, topic in TICKETS.items() if topic in codes}
    teaching = start(list(codes.values()), truth).fit()
    assert teaching.background.notices
    teaching.answer(60)
    assert standing(teaching.fit().session, teaching.background)["accuracy"].estimate > 0.75


def test_a_text_of_apostrophes_does_not_hold_the_audit_up(start):
    truth = {"'" * count: None for count in range(40)} | tickets(45)
    teaching = start(truth=truth).fit()
    teaching.answer(99, audit_only=True)
    draw = teaching.session.evaluation.draw
    assert len(draw.answered(teaching.session.answers.audited())) == len(draw.rows)


def test_answers_can_be_corrected_after_an_oracle_has_answered_every_text(start, tmp_path):
    truth = tickets(70)
    rows = ({"oracle": "o", "label": "billing", "text": text} for text in truth)
    (tmp_path / "model.answers.jsonl").write_text("".join(json.dumps(r) + "\n" for r in rows))
    teaching = start(truth=truth).fit()
    session = teaching.session
    assert teaching.question() is None
    assert standing(session, teaching.background)["accuracy"] is None
    session.answer(next(iter(session.answers.entries)), ("delivery",), correcting=True)
    assert finish(session)["accuracy"] is None
    taught = spacy.load(tmp_path / "model").pipeline[0][1].classifier.examples
    assert taught.find([list(truth)[:2]]) == {0: ("delivery",), 1: ("billing",)}

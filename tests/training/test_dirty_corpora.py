"""Training on what people really have: copies, footers, other languages, secrets."""

import json
import random

import numpy as np
import pytest
import spacy
from spacy.cli import app
from spacy.cli.package import package
from spacy.tokens import DocBin
from typer.testing import CliRunner

from spacy_dataless import DatalessError, train
from spacy_dataless.training import drift
from spacy_dataless.training.calibration import temperature
from spacy_dataless.training.record import summary
from spacy_dataless.training.strategies import NAMED

FOOTERS = [
    "Sent from my iPhone",
    "Our football and tennis club thanks its players, coaches and fans for season 2041.",
    "This message is confidential. Shares, profits and investments can fall as well as rise.",
]
GERMAN = [
    f"Der {thing} ist nicht mit dem {other} und der Zug fährt auch nach {place}, sagte die Bank."
    for thing, other, place in zip(
        ("Hund", "Baum", "Tisch", "Wagen", "Garten", "Computer"),
        ("Ball", "Markt", "Sport", "Film", "Minister", "Euro"),
        ("Berlin", "Bonn", "Wien", "Graz", "Bern", "Kiel"),
        strict=True,
    )
]
NAMES = ["Ada", "Bruno", "Chen", "Dalia", "Emeka", "Freya", "Goran"]
SECRETS = ["4716", "4716092733185520", "hunterzwei", "okonkwozski", "sk9f3ab77c0de1", "qwexmail"]
LEAK = (
    "Mr Okonkwozski paid with 4716 0927 3318 5520 or 4716092733185520, password hunterzwei, "
    "key sk9f3ab77c0de1, mail j@qwexmail.example, about the bank shares."
)


@pytest.fixture(scope="module")
def texts(news):
    return [row["text"] for row in news]


@pytest.fixture(scope="module")
def fit(news_labels):
    return lambda corpus, **options: train(corpus, news_labels, processes=1, **options).pipeline[0][
        1
    ]


@pytest.fixture(scope="module")
def clean(fit, texts):
    return fit(texts)


def away(rng):
    return (
        f"I am away on a business trip until {rng.randrange(30)} May and will not read my mail. "
        f"Please ask {rng.choice(NAMES)} in the sales office about orders, prices and invoices."
    )


def saved_text(folder):
    """All that training wrote. The index is the same whatever the corpus."""
    files = (path for path in folder.rglob("*") if "dataless_indexes" not in path.parts)
    return b"".join(path.read_bytes() for path in files if path.is_file()).lower()


@pytest.mark.parametrize("kind", ["copies", "form letters", "quoted"])
def test_near_copies_count_once(fit, texts, kind):
    rng = random.Random(0)
    first = away(rng)
    more = {
        "copies": lambda: first,
        "form letters": lambda: away(rng),
        "quoted": lambda: f"Thanks, {rng.choice(NAMES)}!\n\n> {first}",
    }[kind]
    flooded, once = fit([*texts, first, *(more() for _ in range(300))]), fit([*texts, first])
    assert flooded.record["set_aside"] == {"near_copies": 300, "another_language": 0}
    assert np.array_equal(flooded.predict_texts(texts), once.predict_texts(texts))
    assert "Set aside 300 documents: they are copies" in "\n".join(summary(flooded.record))


@pytest.mark.parametrize("gap", ["\n--\n", " "])
def test_footers_carry_no_label_in_training_or_after_saving(fit, clean, texts, gap):
    signed = [text + gap + FOOTERS[number % 3] for number, text in enumerate(texts)]
    model = spacy.blank("en").add_pipe("dataless_nb").from_bytes(fit(signed).to_bytes())
    assert model.record["with_boilerplate"] == len(texts)
    np.testing.assert_allclose(model.predict_texts(signed), clean.predict_texts(texts), atol=1e-6)
    new = f"The senate voted.{gap}{FOOTERS[1].replace('2041', '7')}"
    assert [word.text for word in model.explain(new).words if word.start > 16] == []
    assert model.explain(FOOTERS[2]).prediction is None
    assert model.explain("Football and tennis").prediction == "Sports"


@pytest.mark.parametrize(
    "frame",
    [
        "Hi,\n{text}\nThanks,\n{name}",
        "[EXTERNAL] RE: [Ticket {number}] {text}",
        "Name: {name}\nClub: Football\nPhone: 555 {number}\nMessage: {text}",
        "From: {name}\nSent: Monday, {number} May 2031 10:{number}\n\n{text}",
        '{{"bank": "{name}", "text": "{text}"}}',
    ],
)
def test_short_lines_and_fields_around_a_text_carry_no_label(fit, clean, texts, frame):
    rng = random.Random(0)

    def framed(text):
        name = "".join(rng.choices("aeioulnrst", k=7)).title() + rng.choice([" King", " Cook"])
        return frame.format(text=text, name=name, number=rng.randrange(60))

    model = fit(list(map(framed, texts)))
    found = model.predict_texts(list(map(framed, texts)))
    np.testing.assert_allclose(found, clean.predict_texts(texts), atol=1e-6)
    assert model.explain("Football").prediction == "Sports"  # A whole text is never a field.


def test_a_form_letter_whose_slots_point_to_a_label_keeps_its_wording(fit, texts):
    rng, words = random.Random(0), sorted({word for text in texts for word in text.split()[:-1]})
    letter = (
        "I am away from my desk this week because of {} and will not read any mail until the end "
        "of {} but you can always write to my colleague in the {} office with all other matters."
    )
    letters = [letter.format(*rng.sample(words, 3)) for _ in range(100)]
    assert fit([*texts, *letters]).record["with_boilerplate"] == 0


def test_a_field_that_agrees_with_its_texts_is_kept(fit, news):
    forms = [f"Desk: {row['label']}\nChannel: web\nMessage: {row['text']}" for row in news]
    kept = fit(forms).classifier.text_table.vocabulary.without_boilerplate(forms)
    assert all(row["label"] in text for row, text in zip(news, kept, strict=True))
    assert not any("web" in text.split()[:4] for text in kept)


def test_a_short_message_stays_where_others_are_long(fit, texts):
    chats = [f"Customer: {text}\nAgent: Noted\nCustomer: ok" for text in texts]
    assert fit(chats).explain("Customer: tennis final\nAgent: Noted").prediction == "Sports"


@pytest.mark.parametrize("footer", ["", "\n\n" + FOOTERS[2]])
@pytest.mark.parametrize("sentences", [1, 2])
def test_templated_texts_keep_their_wording_and_lose_their_frame(footer, sentences):
    patterns = {
        "delivery": [
            "The {} was meant to arrive last week and the courier has not come.",
            "Tracking says that the parcel with my {} is still in transit.",
            "The driver left my {} at another address down the road.",
        ],
        "billing": [
            "You charged my card twice for the {} that I paid for.",
            "The invoice for the {} shows the wrong amount of tax.",
            "Please send a receipt that gives the price of my {}.",
        ],
    }
    rng, things = random.Random(0), ["lamp", "desk", "tent", "rug", "sofa", "kettle", "mirror"]
    gold = rng.choices(list(patterns), [3, 1], k=400)
    bodies = [
        " ".join(rng.choice(patterns[label]).format(rng.choice(things)) for _ in range(sentences))
        for label in gold
    ]
    names = ["".join(rng.choices("aeioulnrst", k=7)).title() for _ in gold]
    tickets = [
        f"Dear support team,\n{body}\nWith my best regards,\n{name}{footer}"
        for body, name in zip(bodies, names, strict=True)
    ]
    model = train(tickets, list(patterns), processes=1).pipeline[0][1]
    kept = model.classifier.text_table.vocabulary.without_boilerplate(tickets)
    assert [text.split() for text in kept] == [
        [*body.split(), name] for body, name in zip(bodies, names, strict=True)
    ]
    assert (
        np.mean(np.take(model.labels, model.predict_texts(tickets).argmax(axis=1)) == gold) > 0.85
    )


def test_a_short_footer_after_a_question_mark_is_a_sentence_of_its_own(fit, texts):
    model = fit([f"{text.rstrip('.')}? Sent from my football club" for text in texts])
    marked = model.explain("Who voted? Sent from my football club").words
    assert marked and max(word.end for word in marked) <= len("Who voted?")


@pytest.mark.parametrize(
    "template",
    [
        "Dear football club support team,\n{text}",
        "{text}\n\nBest regards,\n{name}\nSales Manager, Acme Bank\nTel +1 555 {number}",
        "{text}\n\nOn {number} May, {name} wrote:\n> Thank you for contacting our bank. Your\n"
        "> invoice and payment are being processed.",
        "{text}\nThis mail was sent to {name} by the football club on behalf of its players.",
        "{text}\r\n\r\nAcme Football Club",
        '<html><body><div class="mail">{text}</div><p>Leave our football newsletter</p></body>',
    ],
)
def test_boilerplate_of_other_shapes_carries_no_label(fit, news, texts, template):
    """A third of the texts have it, of which some open with the same word."""
    dirty = [
        text if number % 3 else template.format(text=text, name=NAMES[number % 7], number=number)
        for number, text in enumerate(texts)
    ]
    model = fit(dirty)
    assert model.record["with_boilerplate"] == 20
    right = [
        model.explain(text).prediction == row["label"]
        for text, row in zip(dirty, news, strict=True)
    ]
    assert sum(right) >= 58


@pytest.mark.parametrize("options", [{"abstain": True}, {"exclusive_classes": False}], ids=str)
@pytest.mark.parametrize("distinct", [1, 2, 4])
def test_a_tiny_corpus_does_not_make_a_model_reject_more(
    fit, textcat, news_labels, texts, options, distinct
):
    labels_only = textcat(news_labels, **options).pipeline[0][1]
    before, after = (
        sum(model.explain(text).prediction is None for text in texts)
        for model in (labels_only, fit(texts[:distinct] * 20, **options))
    )
    assert after <= before + 3


def test_empty_and_huge_texts_do_no_harm(fit, clean, texts):
    odd = ["", " \n", "...", "x\ud800 \0", "a" * 500_000, " ".join(texts) * 100]
    scores = fit([*odd, *texts]).predict_texts(texts)
    assert np.array_equal(scores.argmax(axis=1), clean.predict_texts(texts).argmax(axis=1))


def test_texts_made_of_codes_are_neither_copies_nor_boilerplate(fit, texts):
    model = "kind0one kind1one kind2one kind3one size0s size1s size2s size3s".split()  # noqa: SIM905
    codes = [
        " ".join([*model, *(f"{a}{b}1{c}" for c in "mnopqrst")]) for a in "abcd" for b in "efghij"
    ]
    record = fit([*texts, *codes]).record
    assert (record["set_aside"]["near_copies"], record["with_boilerplate"]) == (0, 0)


def test_a_formula_that_agrees_with_its_texts_is_kept(fit, news):
    formula = " The referee blew the final whistle and the players left the pitch."
    rows = [row["text"] + formula * (row["label"] == "Sports") for row in news]
    model = fit(rows)
    assert model.record["with_boilerplate"] == 0
    assert model.explain(formula).prediction == "Sports"


def test_texts_in_another_language_are_set_aside(fit, clean, texts):
    mixed = fit([*GERMAN, *texts, "Это не новость, и Google тут ни при чём."])
    assert mixed.record["set_aside"] == {"near_copies": 0, "another_language": 7}
    assert np.array_equal(mixed.predict_texts(texts), clean.predict_texts(texts))
    assert mixed.explain(GERMAN[0]).prediction is None
    with pytest.raises(DatalessError, match="not in the language 'en'"):
        fit(GERMAN)


def test_examples_in_another_language_are_meant(fit, texts):
    model = fit(texts, examples=[(text, "World") for text in GERMAN])
    assert model.explain(GERMAN[0]).prediction == "World"


@pytest.mark.parametrize("strategy", NAMED)
def test_no_strategy_saves_a_secret(news, news_labels, strategy, tmp_path):
    rows = [{"title": row["label"], "text": row["text"]} for row in news]
    # Forty near-copies are one document, and an identifier is dropped however many hold it.
    rows += [{"title": "hunterzwei", "text": f"Re {number}: {LEAK}"} for number in range(40)]
    for row in rows[:20]:
        row["text"] += " 4716 sk9f3ab77c0de1 help@qwexmail.example"
    examples = [row | {"label": "Business"} for row in rows[-6:]]
    examples += [row | {"label": row["title"]} for row in rows[:20]]
    options = {"examples": examples, "strategy": strategy, "views": ["title", "text"]}
    nlp = train(rows, news_labels, processes=1, **options)
    nlp.to_disk(tmp_path)
    saved = saved_text(tmp_path)
    assert [secret for secret in SECRETS[1:] if secret.encode() in saved] == []
    # Rote learning is a list of values, so it holds the hashes of rare words.
    unsaved = [secret for secret in SECRETS if strategy != "rote" or not secret.isalpha()]
    for table in nlp.get_pipe("dataless_nb").classifier.tables.values():
        assert table.vocabulary.lookup.find(unsaved) == [-1] * len(unsaved)


@pytest.mark.parametrize(("holders", "label"), [(4, None), (5, "Sports")])
def test_a_new_word_needs_five_documents_and_is_never_spelled(
    news, news_labels, holders, label, tmp_path
):
    sports = [row["text"] for row in news if row["label"] == "Sports"][:holders]
    corpus = [row["text"] + " zorbleball" * (row["text"] in sports) for row in news]
    train(corpus, news_labels).to_disk(tmp_path)
    assert b"zorbl" not in saved_text(tmp_path)
    assert spacy.load(tmp_path)("Zorbleballs")._.dataless["dataless_nb"]["label"] == label


@pytest.mark.parametrize("way", ["command", "assemble", "package"])
def test_no_way_of_training_saves_a_secret(texts, examples, dataless, tmp_path, way):
    corpus, model = tmp_path / "corpus.jsonl", tmp_path / "model"
    rows = [{"text": text} for text in (*texts, f"Re: {LEAK}")]
    rows.append({"text": LEAK, "label": "Business"})
    corpus.write_text("\n".join(map(json.dumps, rows)))
    if way == "assemble":
        words = ["assemble", examples / "project/configs/topics.cfg", model]
        result = CliRunner().invoke(app, [*map(str, words), "--paths.unlabelled", str(corpus)])
    else:
        options = ("--labels", examples / "labels.yml", "--examples", corpus)
        result = dataless("train", corpus, model, *options)
    assert result.exit_code == 0, result.output
    if way == "package":
        (tmp_path / "package").mkdir()
        package(model, tmp_path / "package", create_sdist=False)
        model = tmp_path / "package"
    saved = saved_text(model)
    assert b"sci/tech" in saved
    assert [secret for secret in SECRETS[1:] if secret.encode() in saved] == []


def test_spacys_own_reader_leaves_no_word_in_the_saved_strings(texts, news_labels, tmp_path):
    DocBin(docs=spacy.blank("en").pipe([*texts, LEAK])).to_disk(tmp_path / "corpus.spacy")
    nlp = spacy.blank("en")
    reader = spacy.training.Corpus(tmp_path / "corpus.spacy")
    nlp.add_pipe("dataless_nb").initialize(nlp=nlp, labels=news_labels, corpus=reader)
    nlp.to_disk(tmp_path / "model")
    assert "hunterzwei" not in json.loads((tmp_path / "model/vocab/strings.json").read_bytes())
    assert nlp("A football match").cats["Sports"] > 0.5


@pytest.mark.parametrize(("overruled", "part"), [(0, 0), (3, 5 / 16), (6, 1)])
def test_drift_is_the_share_of_sure_decisions_overruled(overruled, part):
    teacher = np.c_[np.linspace(5, 0.1, 100), np.zeros(100)]
    model = teacher.copy()
    model[:overruled] *= -1
    model[40:] *= -1  # What the teacher doubts is training's to change.
    assert drift.drift(model, teacher) == pytest.approx(part)


@pytest.mark.parametrize(("agreement", "part"), [(0.6, 0.8), (0.725, 0.4), (0.8, 0)])
def test_views_that_hardly_agree_leave_the_teacher_in_charge(agreement, part):
    assert drift.doubt(agreement, np.array([0.5, 0.5])) == pytest.approx(part, abs=1e-9)


def test_a_dominant_class_keeps_its_share_and_others_may_shrink():
    model = np.random.default_rng(0).normal(size=(1000, 4))
    offsets = drift.protecting_offsets(model, np.array([0.1, 0.6, 0.2, 0.1]))
    assert np.mean((model + offsets).argmax(axis=1) == 1) == pytest.approx(0.6, abs=0.002)
    assert not drift.protecting_offsets(model, np.array([0.1, 0.6, 0.2, 0.1]), 0.9).any()
    assert not drift.protecting_offsets(model, np.array([0.33, 0.3, 0.3, 0.07])).any()


def test_the_temperature_by_hand():
    model, teacher = np.array([[1.0, -1], [-1, 1]]), np.log([[3, 1], [1, 3]])
    log_odds = -0.77 + 0.8 * np.log(3) + 0.38 * np.log(4) + 1.31 * np.log(2)
    assert temperature(model, teacher, 0.8) == pytest.approx(log_odds / 2, rel=0.01)

import pytest

from spacy_dataless.building.wikipedia.selection import Outline, is_concept, outline_of_plain_text


@pytest.mark.parametrize(
    ("title", "prose", "entries", "templates", "kept"),
    [
        ("Otter", "x" * 300, 9, [], True),
        ("Otter", "x" * 299, 0, [], False),
        ("獭", "獭" * 100, 0, [], True),
        ("獭", "獭" * 99, 0, [], False),
        ("Otter", "x" * 999, 0, ["Mammal-stub"], False),
        ("Otter", "x" * 1000, 0, ["Mammal-stub"], True),
        ("Otter", "x" * 800, 21, [], False),
        ("A director with a long filmography", "x" * 2500, 400, [], True),
        ("List of otters", "x" * 9000, 0, [], False),
        ("Liste der Otter", "x" * 9000, 0, [], False),
        ("カワウソの一覧", "x" * 9000, 0, [], False),
        ("List comprehension", "x" * 9000, 0, [], True),
        ("Выдра (значения)", "x" * 9000, 0, [], False),
        ("Otter", "x" * 9000, 0, ["Begriffsklärung\n"], False),
        ("Otter", "x" * 9000, 0, ["Begriffsklärungshinweis", "Disambiguation needed"], True),
        ("Loutre", "x" * 9000, 0, ["Voir homonymie"], True),
        ("Lontra", "x" * 9000, 0, ["Nota disambigua"], True),
        ("Выдра", "x" * 9000, 0, ["Значения"], True),
        ("Otter", "x" * 9000, 0, ["Place name disambiguation"], False),
    ],
    ids=lambda value: str(value)[:12],
)
def test_which_pages_are_concepts(title, prose, entries, templates, kept):
    assert is_concept(title, Outline("", prose, entries, templates)) == kept


def test_plain_text_has_entries_but_its_categories_are_none():
    page = outline_of_plain_text("Otters swim.\n\nKinds\nSea\nRiver\n\nMammals\nSwimmers\nPets")
    assert (page.prose, page.entries) == ("Otters swim.", 2)

from spacy_dataless.grouping import grouped


def test_a_group_ends_at_either_limit():
    words = ["a", "b", "c", "dddd", "ee", "ff", "g"]
    assert list(grouped(words, len, 4, 3)) == [["a", "b", "c"], ["dddd"], ["ee", "ff"], ["g"]]
    assert list(grouped(words, len, 9)) == [["a", "b", "c", "dddd", "ee"], ["ff", "g"]]
    assert not list(grouped([], len, 4))

"""Wordings that name no topic: catch-alls such as "other", and negations such as "not spam"."""

import re
from collections.abc import Iterator, Sequence

_CATCH_ALL = re.compile(
    r"""
      (all\ |any\ )? (others?|misc|miscellaneous) (\ (or\ |and\ )?(others?|misc|miscellaneous))?
      (\ (topics?|categor(y|ies)|subjects?|issues?|things?|stuff|texts?))?
    | none (\ of\ (the\ above|these|them))? | neither | (any|every|some)thing\ else
    | no\ (label|category|topic|match) | n\ a | not\ applicable | unknown | off\ ?topic
    | un(categori[sz]ed|classified|labell?ed|specified) | out\ of\ scope | catch\ ?all | fallback
    | andere[sr]? | sonstiges? | verschiedenes | autres? | divers | aucune? | otr[oa]s?
    | ningun[oa] | outr[oa]s? | nenhuma? | altr[oi] | overige? | övrigt | annet | andet | muut?
    | inne | ostatní | egyéb | diğer | lainnya | другое | прочее | разное | інше | άλλο | أخرى
    | अन्य | 其他 | 其它 | その他 | 기타
    """,
    re.VERBOSE,
)
# These take the rest only where no other label does.
_WEAK_CATCH_ALL = re.compile(
    r"general|neutr(al|e|o|a|ale|aal)|нейтральн(ый|о|ая|ое)|中性|中立|중립|محايد"
)
_SAYS_THE_REST = re.compile(r"\b(else|other|others|none|remaining|rest)\b")
_NEGATION = re.compile(
    "(?:(?:is |does )?not|non|no|isn t|without|nicht|keine?|pas|não|niet|nie|ikke|inte|не|非|不) ?"
)
_ARTICLE = re.compile(r"(?:an?|the|about|related to|de) ")
_SUFFIX = re.compile(r"(?: related)?s?$")


def plain(wording: str) -> str:
    """In lower case, with single spaces between its words."""
    return " ".join(re.split(r"[\s_\-/.,;:()'’]+", wording.casefold())).strip()


def is_catch_all(name: str, keywords: Sequence[str]) -> bool:
    wordings = list(map(plain, keywords))
    if _CATCH_ALL.fullmatch(plain(name)):
        return all(_CATCH_ALL.fullmatch(each) or _SAYS_THE_REST.search(each) for each in wordings)
    return all(map(_CATCH_ALL.fullmatch, wordings))


def is_weak_catch_all(keywords: Sequence[str]) -> bool:
    return all(_WEAK_CATCH_ALL.fullmatch(plain(keyword)) for keyword in keywords)


def subject(wording: str) -> str:
    """What a label and its negation have in common: "sport" for "Sports" and "sport-related"."""
    return _SUFFIX.sub("", plain(wording), 1)


def negated_subjects(wording: str) -> Iterator[str]:
    """Each subject that the wording could be the negation of."""
    words = plain(wording)
    # Without a space, only "non" is safely a negation: "notable" and "nice" are none.
    if (found := _NEGATION.match(words)) and (found[0][-1] in " 非不" or found[0] == "non"):
        rest = words[found.end() :]
        yield subject(rest)
        if article := _ARTICLE.match(rest):
            yield subject(rest[article.end() :])

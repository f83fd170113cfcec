"""Wordings that name no topic: catch-alls such as "other", and negations such as "not spam"."""

import re
from collections.abc import Iterator, Sequence

import regex

_THE_REST = r"""
      (all\ |any\ )? (others?|misc|miscellaneous)
      (\ (topics?|categor(y|ies)|subjects?|issues?|things?|stuff|texts?))?
    | none (\ of\ (the\ above|these|them))? | neither | (any|every|some)thing\ else | the\ rest
    | no\ (label|category|topic|match) | n\ a | not\ (applicable|listed|relevant|sure) | unknown
    | un(categori[sz]ed|classified|labell?ed|specified|related) | irrelevant | off\ ?topic
    | out\ of\ scope | catch\ ?all | fall\ ?back
    | andere[sr]? | sonstiges? | verschiedenes | autres? | divers | aucune? | otr[oa]s?
    | ningun[oa] | outr[oa]s? | nenhuma? | altr[oi] | overige? | övrigt | annet | andet | muut?
    | inne | ostatní | egyéb | diğer | lainnya | другое | прочее | разное | інше | άλλο | أخرى
    | अन्य | 其他 | 其它 | その他 | 기타 | altres | altele | jiné | iné | ostatné | ostalo | drugo
    | остало | друго | други | kita | cits | citi | lain\ lain | khác | άλλα | אחר | سایر | دیگر
"""
# As forms and code lists write them: "99 - Other/Unknown (please specify)".
_CATCH_ALL = re.compile(
    rf"""
    (\d+\ )? (general\ (or\ |and\ )?)? ({_THE_REST}) (\ (or\ |and\ )?({_THE_REST}|general)){{0,3}}
    (\ (please\ )?(specify|describe|explain))? (\ \d+)?
    """,
    re.VERBOSE,
)
# These take the rest only where no other label does.
_WEAK_CATCH_ALL = re.compile(
    r"general|n(eu|ev|øy|ö|ei|e)tr(al|e|o|a|u|ale|aal|aali|al[nu]\w{1,2}|áln\w{1,2}|āls)?"
    r"|не[йу]траль?(н\w{1,2}|[еа]н)|ουδέτερ\w{1,2}|semleges|trung (lập|tính)|中性|中立|중립|محايد"
    r"|ניטרלי|خنثی|तटस्थ"
)
_SAYS_THE_REST = re.compile(r"\b(else|other|others|none|remaining|rest)\b")
_NEGATION = re.compile(
    r"""
    ( (is\ |does\ )?not | non | no | (is|does)n\ ?t | without | unrelated\ to | other\ than
    | (any|every)thing\ (but|except) | nicht | keine? | pas | não | niet | nie | ikke | inte | не
    | ej | ei | nem | nu | ne | není | tidak | bukan | không | όχι | לא | غير | غیر | ليس | गैर
    ) \b | non | 非 | 不
    """,
    re.VERBOSE,
)
_DENIES = re.compile(r"\b(not|no|non|nothing|without|except|unrelated|\w+n t)\b")
_NEGATED_AFTER = re.compile(r"(.+) (?:unrelated|not related)")
_LEAD_IN = re.compile(r"^(?:(?:is|has|an?|the|about|related to|de) )+")
_SUFFIX = re.compile(r"(?:ies|y|s)?(?: related)?$")
# A sign such as the one in "C#" is part of its word.
_BETWEEN_WORDS = regex.compile(r"(?:(?!#)[\s\p{P}])+|(?<=\p{Ll})(?=\p{Lu})")


def plain(wording: str) -> str:
    """In lower case, with single spaces between its words, those of "NotSpam" too."""
    return " ".join(_BETWEEN_WORDS.split(wording)).casefold().strip()


def is_catch_all(name: str, keywords: Sequence[str]) -> bool:
    wordings = list(map(plain, keywords))
    if _CATCH_ALL.fullmatch(plain(name)):
        return all(_CATCH_ALL.fullmatch(each) or _SAYS_THE_REST.search(each) for each in wordings)
    return all(map(_CATCH_ALL.fullmatch, wordings))


def is_weak_catch_all(keywords: Sequence[str]) -> bool:
    return all(_WEAK_CATCH_ALL.fullmatch(plain(keyword)) for keyword in keywords)


def subject(wording: str) -> str:
    """What a label and its negation have in common: "sport" for "Sports" and "sport-related"."""
    return _SUFFIX.sub("", _LEAD_IN.sub("", plain(wording)), 1).replace(" ", "")


def negated_subjects(name: str, keywords: Sequence[str]) -> Iterator[str]:
    """What a label could be the negation of. A description of a topic overrules its name."""
    wordings = list(map(plain, keywords))
    candidates = wordings if len(wordings) == 1 else []
    if all(_DENIES.search(each) or _SAYS_THE_REST.search(each) for each in wordings):
        candidates = [*candidates, plain(name)]
    for words in candidates:
        if found := _NEGATION.match(words):
            yield subject(words[found.end() :])
        elif found := _NEGATED_AFTER.fullmatch(words):
            yield subject(found[1])

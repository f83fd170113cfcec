"""The bridges by which a pipeline reads its texts as English terms, and those that are bundled."""

import lzma
from collections.abc import Mapping
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from xxhash import xxh3_128

from spacy_dataless.errors import DatalessError
from spacy_dataless.features import identifier
from spacy_dataless.features.bridge import LINKS, Bridge
from spacy_dataless.features.identifier import ENGLISH, Identifier
from spacy_dataless.features.languages import BRIDGES, MIXED, bridge_name, bridged_languages
from spacy_dataless.features.words import Translated, Words
from spacy_dataless.kernel.bridging import (
    COLUMN_COUNT,
    ENTRY,
    FULL_WEIGHT,
    LANGUAGE,
    LINK_SHIFT,
    LINK_WEIGHT,
)
from spacy_dataless.kernel.words import END, KIND, PART, START, TEXT_END
from spacy_dataless.storage.bundle import Bundle
from spacy_dataless.storage.packed import text_of, unpack

# The parts that are no language's bridge. A link's number is a line of the targets.
TARGETS, IDENTIFIER = "targets", "identifier"
_PREFIX = "bridge-"  # Of a part, in an index.
_in_use: WeakValueDictionary[str, "Bridges"] = WeakValueDictionary()


def bundled_part(name: str) -> np.ndarray:
    return np.fromfile(BRIDGES / f"{name}.xz", np.uint8)


class Bridges:
    """For one language, or for `xx`. Each part is unpacked when a text first needs it."""

    def __init__(self, lang: str, parts: Mapping[str, np.ndarray]) -> None:
        self.lang, self.parts = lang, dict(sorted(parts.items()))
        digest = xxh3_128(lang.encode())
        for part in self.parts.values():
            digest.update(part.data)
        self.fingerprint = digest.hexdigest()
        self._opened: dict[str, Bridge] = {}

    @classmethod
    def of(cls, lang: str, parts: Mapping[str, np.ndarray]) -> "Bridges":
        """Equal ones are shared, and can be found by their fingerprint while they are in use."""
        bridges = cls(lang, parts)
        return _in_use.setdefault(bridges.fingerprint, bridges)

    @classmethod
    def bundled(cls, lang: str) -> "Bridges":
        own = {*map(bridge_name, bridged_languages())} if lang == MIXED else {bridge_name(lang)}
        names = (TARGETS, IDENTIFIER, *own)
        return cls.of(lang, {name: bundled_part(name) for name in names})

    @classmethod
    def among(cls, bundle: Bundle, lang: str) -> "Bridges":
        names = [name for name in bundle.parts if name.startswith(_PREFIX)]
        return cls.of(lang, {name.removeprefix(_PREFIX): bundle.array(name) for name in names})

    def index_parts(self) -> dict[str, np.ndarray]:
        return {_PREFIX + name: part for name, part in self.parts.items()}

    def to_json(self) -> dict[str, str]:
        """The parts are saved once, in the index."""
        return {"lang": self.lang, "fingerprint": self.fingerprint}

    @classmethod
    def from_json(cls, saved: Mapping[str, str]) -> "Bridges":
        lang, found = saved["lang"], _in_use.get(saved["fingerprint"])
        if found is None and lang in (MIXED, *bridged_languages()):
            found = cls.bundled(lang)
        if found is None or found.fingerprint != saved["fingerprint"]:
            raise DatalessError(
                f"The model reads the language {lang!r} through a bridge that is part of its "
                'index. Save it and load it without excluding "index".'
            )
        return found

    def __reduce__(self) -> tuple[Any, ...]:
        return Bridges.of, (self.lang, self.parts)

    @cached_property
    def targets(self) -> str:
        """The English terms, each on a line."""
        return text_of(self._unpacked(TARGETS, unpack)[TARGETS])

    @cached_property
    def languages(self) -> list[str]:
        """The codes of all that can be told apart, by number. English is the first."""
        return ["en", self.lang] if self._identifier is None else self._identifier.languages

    @cached_property
    def are_read(self) -> np.ndarray:
        """For each language, whether it has a bridge here."""
        return np.array([bridge_name(lang) in self.parts for lang in self.languages])

    def prepare(self) -> None:
        """Unpack what any text will need."""
        for language in self._own if self.lang != MIXED else ():
            self._bridge(language)

    def identify(self, words: Words) -> np.ndarray:
        """The number of each text's language."""
        if self._identifier is None:
            return np.ones(np.count_nonzero(words.rows[:, KIND] == TEXT_END), np.intp)
        scores = self._identifier.scores(words)
        if self.lang == MIXED:
            return identifier.likeliest(scores)
        return identifier.own_unless_clear(scores, self._own)

    def names(self, words: Words) -> list[str | None]:
        """The code of each text's language, or None where no word speaks for any."""
        if self._identifier is None:
            return [None] * len(self.identify(words))
        scores, codes = self._identifier.scores(words), [*self.languages, None]
        found = np.where(scores.any(axis=1), identifier.likeliest(scores), -1)
        return [codes[number] for number in found.tolist()]

    def translate(self, words: Words) -> list[list[Translated]]:
        """Each text's words. A text of a word or two is likely in the others' language."""
        languages = None
        if self._identifier is not None:
            languages = identifier.likeliest_together(self._identifier.scores(words), self.are_read)
        words, terms, last_start = self.read(words, languages), self._target_list, -1
        found: list[list[Translated]] = [[]]
        rows = words.rows[:, [START, END, KIND]].tolist()
        for (start, end, kind), links in zip(rows, self.links(words).tolist(), strict=True):
            if kind == TEXT_END:
                found.append([])
            elif not kind & PART and start != last_start:
                word, last_start = str(words.text[start:end].data, "utf-8"), start
                found[-1].append(Translated(word, [], not links[0]))
            if links[0]:
                own = {terms[n >> LINK_SHIFT]: (n & LINK_WEIGHT) / FULL_WEIGHT for n in links if n}
                found[-1][-1].pieces.append(own)
        return found[:-1]

    def read(self, words: Words, languages: np.ndarray | None = None) -> Words:
        """The words with their entries. Each text is in its own language, unless that is given."""
        languages = self.identify(words) if languages is None else languages
        rows = np.full((len(words.rows), COLUMN_COUNT), -1, np.int32)
        rows[:, : KIND + 1] = words.rows[:, : KIND + 1]
        ends = np.flatnonzero(rows[:, KIND] == TEXT_END)
        rows[:, LANGUAGE] = languages.repeat(np.diff(ends, prepend=-1))
        words = Words(words.text, rows)
        for language in self._read_among(languages):
            words = self._bridge(language).with_entries(words, language)
        return words

    def links(self, words: Words) -> np.ndarray:
        """Rows x links, of words that were `read`."""
        entries, languages = words.rows[:, ENTRY], words.rows[:, LANGUAGE]
        present = self._read_among(languages)
        if len(present) == 1:
            return self._bridge(present[0]).links.take(entries, axis=0)
        links = np.zeros((len(entries), LINKS), np.uint32)
        for language in present:
            rows = np.flatnonzero(languages == language)
            links[rows] = self._bridge(language).links.take(entries[rows], axis=0)
        return links

    def foreign(self, words: Words, to_english: np.ndarray) -> np.ndarray:
        """For each text, whether no bridge reads it. `to_english` answers for the English ones."""
        languages = words.rows[words.rows[:, KIND] == TEXT_END, LANGUAGE]
        return np.where(languages == ENGLISH, to_english, ~self.are_read[languages])

    def _read_among(self, languages: np.ndarray) -> list[int]:
        present = np.bincount(languages, minlength=len(self.languages)) > 0
        return np.flatnonzero(present & self.are_read).tolist()

    def _bridge(self, language: int) -> Bridge:
        if (name := bridge_name(self.languages[language])) not in self._opened:
            self._opened[name] = self._unpacked(name, Bridge)
        return self._opened[name]

    @cached_property
    def _identifier(self) -> Identifier | None:
        return self._unpacked(IDENTIFIER, Identifier) if IDENTIFIER in self.parts else None

    @cached_property
    def _target_list(self) -> list[str]:
        return self.targets.split("\n")

    @cached_property
    def _own(self) -> np.ndarray:
        return np.flatnonzero(self.are_read)

    def _unpacked(self, name: str, read: Any) -> Any:
        try:
            return read(self.parts[name])
        except lzma.LZMAError as error:
            raise DatalessError(
                f"The file {name}.xz in {BRIDGES} is damaged. Install spacy-dataless again."
            ) from error

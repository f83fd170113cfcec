"""Write the bundled table of words that give a language away. It needs the package wordfreq.

python scripts/foreign_words.py
"""

import json

import wordfreq

from spacy_dataless.features.foreign import TABLE

COMMONEST = 150  # Of each language.
TIMES_RARER = 40  # In a language to which the word is foreign.
RAREST_LISTED = 1e-6

if __name__ == "__main__":
    codes = sorted(wordfreq.available_languages("small"))
    lists = {code: wordfreq.get_frequency_dict(code, "small") for code in codes}
    commonest: dict[str, float] = {}
    for code, frequencies in lists.items():
        for word in wordfreq.top_n_list(code, COMMONEST, "small"):
            if len(word) > 1 and word.isalpha() and word.islower():
                commonest[word] = max(commonest.get(word, 0), frequencies[word])
    # For each word, a bit for each language to which it is foreign.
    words = {
        word: sum(
            1 << bit
            for bit, code in enumerate(codes)
            if lists[code].get(word, RAREST_LISTED) * TIMES_RARER < frequency
        )
        for word, frequency in sorted(commonest.items())
    }
    table = {"languages": codes, "words": words}
    TABLE.write_text(json.dumps(table, ensure_ascii=False, separators=(",", ":")), "utf-8")

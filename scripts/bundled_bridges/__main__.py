"""python -m scripts.bundled_bridges WORK OUTPUT

It needs the extras `encoder` and `bundled`. The encoder's outputs are kept in WORK, so a stopped
build resumes. The package reads its bridges from spacy_dataless/features/data/bridges.
"""

import sys
from pathlib import Path

from scripts.bundled_bridges import embedding, word_lists
from scripts.bundled_bridges.identifier import build_identifier
from scripts.bundled_bridges.negations import NEGATIONS
from spacy_dataless.building.entries import choose_entries
from spacy_dataless.building.links import Targets
from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.features.bridges import IDENTIFIER, TARGETS
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.progress import showing_progress, track

# Those of wordfreq's languages that the encoder was trained on.
LANGUAGES = """ar bg ca cs da de el es fa fi fr he hi hu id it ja ko lt lv mk ms nb nl pl pt ro ru
sh sk sl sv tr uk ur vi zh""".split()  # noqa: SIM905
ENTRIES, ENGLISH_WORDS = 25_000, 50_000


def main(work: Path, output: Path) -> None:
    english = word_lists.english(ENGLISH_WORDS)
    targets = Targets(ConceptIndex.open(), english, lambda words: embedding.embed(words, work))
    output.mkdir(parents=True, exist_ok=True)
    targets.packed().tofile(output / f"{TARGETS}.xz")
    for lang in track(LANGUAGES, "Building bridges", unit="languages", total=len(LANGUAGES)):
        frequencies = word_lists.frequencies(lang)
        entries = choose_entries(frequencies, TermPolicy.for_language(lang).stem, ENTRIES)
        embeddings = embedding.embed([forms[0] for forms in entries], work)
        respellings, negations = word_lists.respellings(lang), NEGATIONS[lang].split()
        bridge = targets.bridge(entries, frequencies, embeddings, respellings, negations)
        bridge.tofile(output / f"{lang}.xz")
    build_identifier().tofile(output / f"{IDENTIFIER}.xz")


if __name__ == "__main__":
    with showing_progress(True):
        main(*map(Path, sys.argv[1:]))

"""Building a bridge from a corpus, into an index folder of its own."""

from collections import Counter
from pathlib import Path

from spacy_dataless.building.build import checked_output
from spacy_dataless.building.entries import WORD, choose_entries
from spacy_dataless.building.links import Targets
from spacy_dataless.errors import DatalessError
from spacy_dataless.features import languages
from spacy_dataless.features.analyzer import TermPolicy, fold
from spacy_dataless.features.bridges import TARGETS, Bridges
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.index.encoder import Encoder
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.io.documents import Source, source_batches
from spacy_dataless.models.classifier import TEXT
from spacy_dataless.progress import track

MOST_ENTRIES, ENGLISH_WORDS = 50_000, 30_000
_MOST_COUNTED = 1_000_000  # Distinct spellings. Beyond twice as many, the rarest are forgotten.
_STOP_WORD_FREQUENCY = 1e-3


def build_bridge(
    corpus: Source, output: str | Path, *, lang: str, encoder: str, force: bool = False
) -> ConceptIndex:
    """Write the bundled index, with a bridge from the corpus's words, to the folder `output`."""
    corpus = Corpus(corpus) if isinstance(corpus, str | Path) else corpus
    output = Path(output).expanduser()
    folder = checked_output(output, corpus.paths if isinstance(corpus, Corpus) else [], force)
    policy = TermPolicy.for_language(lang)
    if policy.lang == "en":
        raise DatalessError("English needs no bridge. Give the code of the texts' own language.")
    model = Encoder(encoder)
    model.trade_precision_for_speed()  # A wrong name fails here, before the long work.
    frequencies, spellings = _words_in(corpus, policy)
    entries = choose_entries(frequencies, policy.stem, MOST_ENTRIES)
    if not entries:
        raise DatalessError("The corpus has no words. Give one with texts in it.")
    english = ConceptIndex.open()
    words = dict.fromkeys(sorted(english.policy.stop_words), _STOP_WORD_FREQUENCY)
    # The index's terms come commonest first, and Zipf's law gives their frequencies.
    words |= {word: 0.1 / rank for rank, word in enumerate(english.words[:ENGLISH_WORDS], 100)}
    targets = Targets(english, words, model.encode)
    embeddings = model.encode([spellings[forms[0]] for forms in entries])
    parts = {
        TARGETS: targets.packed(),
        languages.bridge_name(policy.lang): targets.bridge(entries, frequencies, embeddings),
    }
    with folder.draft() as draft:
        english.with_bridges(Bridges.of(policy.lang, parts)).bundle.write(draft)
    return ConceptIndex.open(output)


def _words_in(corpus: Source, policy: TermPolicy) -> tuple[dict[str, float], dict[str, str]]:
    """The words' frequencies, commonest first, and the usual spelling of each."""
    counts = Counter[str]()
    for batch in track(source_batches(corpus, [TEXT]), "Counting words", unit="batches"):
        counts.update(word for text in batch.texts for _, word in policy.words(text))
        if len(counts) > 2 * _MOST_COUNTED:
            counts = Counter(dict(counts.most_common(_MOST_COUNTED)))
    if policy.segmenter is None:
        languages.require_segmented(counts, policy.lang)
    folded, spellings, total = Counter[str](), dict[str, str](), counts.total()
    for word, count in counts.most_common():
        if WORD.fullmatch(key := fold(word, policy.lang)):
            folded[key] += count
            spellings.setdefault(key, word)
    return {word: count / total for word, count in folded.most_common()}, spellings

"""Phrases and their contexts: bootstrapping a lexicon, and two views for other learners."""

from spacy_dataless.lexicon.bootstrap import Context, Lexicon, Phrase, bootstrap_lexicon
from spacy_dataless.lexicon.views import capitalised_spans, span_views

__all__ = ["Context", "Lexicon", "Phrase", "bootstrap_lexicon", "capitalised_spans", "span_views"]

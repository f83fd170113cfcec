"""The strategies as config functions. spaCy imports this only when a config names one."""

from spacy.util import registry

from spacy_dataless.training import strategies

bootstrap = registry.misc("spacy_dataless.Bootstrap.v1")(strategies.bootstrap)
correction = registry.misc("spacy_dataless.Correction.v1")(strategies.correction)
co_training = registry.misc("spacy_dataless.CoTraining.v1")(strategies.co_training)
natural_views = registry.misc("spacy_dataless.NaturalViews.v1")(strategies.natural_views)
blum_mitchell = registry.misc("spacy_dataless.BlumMitchell.v1")(strategies.blum_mitchell)
gradient = registry.misc("spacy_dataless.Gradient.v1")(strategies.gradient)
rote = registry.misc("spacy_dataless.Rote.v1")(strategies.rote)

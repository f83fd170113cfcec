"""The oracles as config functions. spaCy imports this only when a config names one."""

from spacy.util import registry

from spacy_dataless.answers.chat import CONCURRENCY, RETRIES, TIMEOUT_SECONDS, ChatOracle
from spacy_dataless.answers.zero_shot import TEMPLATE, ZeroShotOracle


@registry.misc("spacy_dataless.ZeroShot.v1")
def zero_shot(model: str, template: str = TEMPLATE) -> ZeroShotOracle:
    return ZeroShotOracle(model, template)


@registry.misc("spacy_dataless.Chat.v1")
def chat(
    model: str,
    instructions: str = "",
    timeout: float = TIMEOUT_SECONDS,
    retries: int = RETRIES,
    concurrency: int = CONCURRENCY,
) -> ChatOracle:
    """The address comes from the environment, since a config is saved with the pipeline."""
    return ChatOracle(
        model,
        instructions=instructions,
        timeout=float(timeout),
        retries=retries,
        concurrency=concurrency,
    )

"""python -m scripts.bundled_index SOURCES WORK OUTPUT

It needs the extras `bundled`, `encoder` and `wikipedia`. It downloads whatever SOURCES lacks, and
keeps the models' outputs in WORK, so a stopped build resumes.
"""

import json
import random
import sys
from functools import partial
from pathlib import Path

import numpy as np
import wordfreq

from scripts.bundled_index import fetching, sources, teachers
from scripts.bundled_index.message_kinds import with_message_kinds
from spacy_dataless.building import build, passages
from spacy_dataless.building.articles import article_shards
from spacy_dataless.building.collection import Collection, ShardSettings, count_shard
from spacy_dataless.building.distill import Distillation
from spacy_dataless.features.analyzer import TermPolicy
from spacy_dataless.parallel import open_workers
from spacy_dataless.progress import showing_progress
from spacy_dataless.storage.spill import open_spill

SCORED_FOR_TONE = 30_000


def main(folder: Path, work: Path, output: Path) -> None:
    destination = build.checked_output(output, [folder, work], force=False)
    work.mkdir(parents=True, exist_ok=True)
    fetching.fetch_missing(folder)
    articles, everyday = sources.read_articles(folder), list(sources.everyday_passages(folder))
    lines = [text for text, _ in everyday]
    concepts = work / "concepts.jsonl"
    if not concepts.exists():
        chosen = sources.choose_concepts(folder, articles, lines)
        rows = (json.dumps({"title": title, "text": text}) + "\n" for title, text, _ in chosen)
        (draft := concepts.with_suffix(".draft")).write_text("".join(rows), "utf-8")
        draft.replace(concepts)
    cut = (text for article in articles for text in passages.passages_of(article))
    texts = list(dict.fromkeys([*cut, *lines]))
    random.Random(0).shuffle(texts)
    del texts[passages.RULE.most :], articles
    toned = {text for text, may_have_tone in everyday if may_have_tone}
    scored = [at for at, text in enumerate(texts) if text in toned][:SCORED_FOR_TONE]
    polarities = np.full(len(texts), np.nan, np.float32)
    polarities[scored] = teachers.polarities([texts[at] for at in scored], work)
    words = wordfreq.top_n_list("en", build.RULE.forms, "large")
    distillation = Distillation(partial(teachers.embed, work=work), texts, polarities, words)
    policy = TermPolicy.for_language("en")
    with (
        destination.draft() as draft,
        open_spill(work) as spill,
        open_workers(None, None) as workers,
    ):
        settings = ShardSettings(policy, is_guess=False, with_passages=False)
        shards = workers.map(count_shard, article_shards([concepts]), settings)
        collection = Collection(shards, spill)
        index = build.compile_index(
            collection, policy, sources.CONCEPTS, distillation, spill, workers
        )
        with_message_kinds(index).write(draft)


if __name__ == "__main__":
    with showing_progress(True):
        main(*map(Path, sys.argv[1:]))

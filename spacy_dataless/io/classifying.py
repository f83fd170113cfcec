"""Classifying a corpus into an output, in constant memory, here or on workers."""

import time
from typing import Any

from spacy_dataless.collector import existing_objects_frozen
from spacy_dataless.io.batch import Batch
from spacy_dataless.io.corpus import Corpus
from spacy_dataless.io.output import Format, Output
from spacy_dataless.models.classifier import Classifier
from spacy_dataless.parallel import open_workers
from spacy_dataless.parallel.threads import thread_limit
from spacy_dataless.progress import progress_bar

# Most jobs are over before other processes could have started.
_SECONDS_ALONE = 3.0


def classify_corpus(
    classifier: Classifier,
    corpus: Corpus,
    output: Output,
    processes: int | None = None,
    scheduler: str | None = None,
    top_k: int | None = None,
) -> None:
    job = classifier, output.format, top_k
    batches = corpus.for_fields(list(classifier.tables)).batches()
    with (
        existing_objects_frozen(),
        open_workers(processes, scheduler) as workers,
        thread_limit(processes),
        progress_bar("Classifying", unit="rows") as bar,
    ):
        if processes is None and scheduler is None:
            deadline = time.monotonic() + _SECONDS_ALONE
            for batch in batches:
                output.write(_classified(job, batch)[1])
                bar.update(len(batch))
                # An encoder uses all cores by itself.
                if time.monotonic() > deadline and classifier.head is None:
                    break
        for rows, formatted in workers.map(_classified, batches, job):
            output.write(formatted)
            bar.update(rows)


def _classified(job: tuple[Classifier, Format, int | None], batch: Batch) -> tuple[int, Any]:
    classifier, format, top_k = job
    predictions = classifier.predict(batch.named_texts(classifier.tables), top_k)
    return len(batch), format(batch, predictions, classifier.labels.ids)

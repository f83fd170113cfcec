import os

from spacy_dataless.parallel import open_workers


def test_a_job_of_too_few_items_starts_no_process():
    with open_workers(fewest_items=5) as workers:
        done = list(workers.map(lambda item: (item, os.getpid()), range(4)))
    assert done == [(item, os.getpid()) for item in range(4)]

import itertools
import os
import signal
import socket
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from spacy_dataless.errors import DatalessError
from spacy_dataless.parallel import open_workers

# Shard functions here are lambdas or nested, since workers cannot import this module.


@pytest.fixture(scope="module", params=["this process", "pool", "cluster"])
def workers(request):
    if request.param == "cluster":
        options = {"scheduler": request.getfixturevalue("cluster").address}
    else:
        options = {"processes": 2 if request.param == "pool" else 1}
    with open_workers(**options) as opened:
        yield opened


def test_results_keep_the_order_of_the_items(workers):
    results = workers.map(lambda n: time.sleep(0.1 * (n == 0)) or n * n, range(8))
    assert list(results) == [0, 1, 4, 9, 16, 25, 36, 49]


def test_items_and_results_arrive_unchanged(workers):
    items = [(len, "abc"), "x", ["x", {"y": ()}], None, None]
    assert list(workers.map(lambda item: item, items)) == items
    assert list(workers.map(len, [])) == []


def test_an_endless_input_is_read_only_a_little_ahead(workers):
    source = itertools.count()
    assert list(itertools.islice(workers.map(abs, source), 5)) == [0, 1, 2, 3, 4]
    assert next(source) <= 12


def test_the_shared_object_is_loaded_once_in_each_worker(workers):
    def visit(shared, item):
        shared["visits"].append(item)
        return os.getpid(), len(shared["visits"]), shared["table"][item]

    for factor in (2, 3):
        shared = {"visits": [], "table": np.arange(300_000) * factor}
        results = list(workers.map(visit, range(10), shared))
        assert [value for _, _, value in results] == list(range(0, 10 * factor, factor))
        assert len({(process, visits) for process, visits, _ in results}) == 10


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_large_item_passes_without_a_warning(workers):
    assert list(workers.map(len, [bytes(11_000_000), b""])) == [11_000_000, 0]


def test_one_job_can_feed_another(workers):
    sums = workers.map(lambda a, b: a + b, range(6), 10)
    assert list(workers.map(lambda a, b: a * b, sums, 2)) == [20, 22, 24, 26, 28, 30]


def test_errors_arrive_as_themselves(workers):
    def refuse(item):
        raise DatalessError(f"bad row {item}")

    with pytest.raises(DatalessError, match=r"^bad row 0$"):
        list(workers.map(refuse, range(3)))
    with pytest.raises(ZeroDivisionError):
        list(workers.map(lambda n: 1 / n, range(3)))


def test_a_single_item_starts_no_pool():
    with open_workers(2) as workers:
        assert list(workers.map(lambda _: os.getpid(), [0])) == [os.getpid()]


def test_closed_workers_leave_no_thread_behind():
    before = set(threading.enumerate())
    with open_workers(2) as workers:
        assert list(workers.map(abs, [-1, -2, -3])) == [1, 2, 3]
    assert not [t for t in set(threading.enumerate()) - before if t.name == "QueueFeederThread"]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_workers_leave_stop_signals_to_their_parent():
    numbers = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
    with open_workers(2) as workers:
        assert list(workers.map(lambda n: os.kill(os.getpid(), n) or n, numbers)) == numbers


def test_a_killed_process_gives_a_clear_error():
    with open_workers(2) as workers, pytest.raises(DatalessError, match="memory ran out"):
        list(workers.map(lambda _: os._exit(9), range(4)))


@pytest.mark.parametrize(
    "options", [{"processes": 0}, {"processes": "2"}, {"processes": 2, "scheduler": "127.0.0.1:1"}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(DatalessError, match="processes"), open_workers(**options):
        pass


@pytest.mark.skipif(os.name != "posix", reason="sends a signal to a process group")
def test_a_script_without_a_main_guard_runs_and_ends_quietly_on_ctrl_c(tmp_path):
    script = tmp_path / "job.py"
    script.write_text(
        "import os, sys, time\n"
        "from spacy_dataless.parallel import open_workers\n"
        "def look(seconds):\n"
        "    time.sleep(seconds)\n"
        "    return 'spacy' in sys.modules, os.environ['OPENBLAS_NUM_THREADS']\n"
        "try:\n"
        "    with open_workers(2) as workers:\n"
        "        for seen in workers.map(look, [0, 600, 600, 600]):\n"
        "            print(*seen, flush=True)\n"
        "except KeyboardInterrupt:\n"
        "    print('stopped')\n"
    )
    with subprocess.Popen(
        [sys.executable, script],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        env=os.environ | {"OPENBLAS_NUM_THREADS": "8"},
    ) as job:
        first_line = job.stdout.readline()
        os.killpg(job.pid, signal.SIGINT)
        assert (first_line, *job.communicate(timeout=60)) == ("False 1\n", "stopped\n", "")


def test_a_cluster_survives_one_lost_worker_and_reports_worse(own_cluster, monkeypatch):
    def slow_product(factor, item):
        time.sleep(0.02)
        return factor * item, os.getpid()

    with open_workers(scheduler=own_cluster.address) as workers:
        stream = workers.map(slow_product, range(30), 3)
        results = list(itertools.islice(stream, 10))
        own_cluster.kill_worker()
        results += stream
        assert [product for product, _ in results] == list(range(0, 90, 3))
        assert len({process for _, process in results}) == 2

        own_cluster.kill_worker()
        monkeypatch.setattr("spacy_dataless.parallel.cluster.SECONDS_WITHOUT_WORKERS", 0)
        with pytest.raises(DatalessError, match="no workers"):
            list(workers.map(abs, range(3)))

        own_cluster.stop()
        with pytest.raises(DatalessError, match="was lost"):
            list(workers.map(abs, range(3)))


def test_an_unreachable_scheduler_gives_a_clear_error(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("spacy_dataless.parallel.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed_port.getsockname()[1]}"
        with pytest.raises(DatalessError, match="No Dask"), open_workers(scheduler=address):
            pass

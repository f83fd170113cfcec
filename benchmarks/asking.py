"""What each kind of oracle costs beyond its own work, when its answers come at once.

python -m benchmarks.asking DATA_FOLDER

Each trains on 7,600 news texts with 300 gold answers, which go to a file.
"""

import json
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from spacy.language import Language

from benchmarks.data import print_row, topics
from spacy_dataless import ChatOracle, train

BUDGET = 300


@contextmanager
def chat_endpoint(gold: dict[str, str]) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            label = gold[json.loads(request["messages"][-1]["content"])["text"]]
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": label}}]}).encode())

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def answering_pipeline(gold: dict[str, str]) -> Language:
    @Language.component("gold_cats")
    def gold_cats(doc):
        doc.cats = {gold[doc.text]: 1.0}
        return doc

    nlp = spacy.blank("en")
    nlp.add_pipe("gold_cats")
    return nlp


def main(folder: Path) -> None:
    data = topics(folder, "agnews")
    gold = {text: list(data.labels)[n] for text, n in zip(data.texts, data.gold, strict=True)}

    def seconds(**options: object) -> float:
        with TemporaryDirectory() as scratch:
            options |= {"answers": Path(scratch, "a.jsonl")} if "oracle" in options else {}
            start = time.perf_counter()
            train(data.texts, data.labels, progress=False, **options)
            return time.perf_counter() - start

    print("| answers | seconds | ms an answer, beyond examples |")
    given = min(seconds(examples=list(gold.items())[:BUDGET]) for _ in range(3))
    print_row("given as examples", [given, ""], mean=False)
    with chat_endpoint(gold) as url:
        for title, oracle in {
            "a function": lambda texts: list(map(gold.get, texts)),
            "a spaCy pipeline": answering_pipeline(gold),
            "a chat endpoint": ChatOracle("gold", url),
        }.items():
            spent = min(seconds(oracle=oracle, budget=BUDGET) for _ in range(2))
            print_row(title, [spent, 1000 * (spent - given) / BUDGET], mean=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

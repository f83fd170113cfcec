"""Open damaged copies of every saved format and of labels files, and count what happens.

python -m benchmarks.damage [COPIES]
"""

import random
import shutil
import sys
import tempfile
import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import spacy

from spacy_dataless import DatalessError
from spacy_dataless.index.concepts import ConceptIndex
from spacy_dataless.io.label_files import read_label_file, write_label_file
from spacy_dataless.labels import LabelSet

SAVED = max((Path(__file__).parent.parent / "tests" / "saved").glob("format*"))
LABELS = {"drinks": ["coffee", "-tram"], "food > baking": "bread", "no": "Économie", "1.0": "jazz"}
TEXT = "Hot espresso, bread and jazz"


def damaged(content: bytes, rng: random.Random) -> bytes:
    at, length = rng.randrange(len(content) + 1), rng.choice([1, 1, 4, 64])
    flipped = bytes(byte ^ 1 << rng.randrange(8) for byte in content[at : at + 1])
    return rng.choice(
        [
            content[:at],
            content[:at] + content[at + length :],
            content[:at] + flipped + content[at + 1 :],
            content[:at] + rng.randbytes(length) + content[at:],
            content[:at] + bytes(length) + content[at + length :],
        ]
    )


def readers(folder: Path) -> list[tuple[list[Path], Callable[[], object]]]:
    """Groups of files, each with a function that loads them and returns a result."""
    pipeline = shutil.copytree(SAVED / "pipeline", folder / "pipeline")
    index = shutil.copytree(SAVED / "index", folder / "index")
    nlp = spacy.load(pipeline)

    def use(component: Callable) -> object:
        doc = component(nlp.make_doc(TEXT))
        return doc.cats or doc._.esa.top(8)

    found = [(list(index.iterdir()), lambda: ConceptIndex.open(index).bundle.to_files())]
    for name, component in nlp.pipeline:
        files = [*(pipeline / name).iterdir(), *pipeline.glob("dataless_indexes/*/*")]
        found.append((files, lambda c=component, n=name: use(c.from_disk(pipeline / n))))
        blob = folder / f"{name}.bytes"
        blob.write_bytes(component.to_bytes())
        found.append(([blob], lambda c=component, b=blob: use(c.from_bytes(b.read_bytes()))))
    for path in (folder / f"labels.{ending}" for ending in ("json", "yml", "toml", "txt")):
        write_label_file(path, list(LABELS) if path.suffix == ".txt" else LABELS)
        found.append(([path], partial(lambda p: LabelSet(read_label_file(p)).to_mapping(), path)))
    return found


def outcomes(copies: int) -> Counter[str]:
    counts, rng = Counter[str](), random.Random(0)
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        cases = [(sorted(files), read, read()) for files, read in readers(Path(folder))]
        for _ in range(copies):
            files, read, right = rng.choice(cases)
            path = rng.choice(files)
            content = path.read_bytes()
            path.write_bytes(damaged(content, rng))
            # A labels file has no checksum: with a letter changed, it is simply another one.
            differs = "another valid labels file" if path.stem == "labels" else "WRONG RESULT"
            try:
                counts["same result" if read() == right else differs] += 1
            except DatalessError:
                counts["clear error"] += 1
            except Exception as error:
                counts[f"CRASH on {path.name}: {error!r}"] += 1
            path.write_bytes(content)
    return counts


if __name__ == "__main__":
    for outcome, count in outcomes(int(sys.argv[1]) if sys.argv[1:] else 10_000).most_common():
        print(f"| {outcome} | {count:,} |")

"""The models that the bundled index learns from. Their outputs are kept, so a build can resume."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from xxhash import xxh3_64_intdigest

from spacy_dataless.building.distill import centred
from spacy_dataless.progress import track

# By the folder for its outputs: the name, what it wants before a text, and its weight.
ENCODERS = {
    "e5": ("intfloat/e5-small-v2", "query: ", 0.8),
    "minilm": ("sentence-transformers/all-MiniLM-L6-v2", "", 0.6),
}
SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
_TEXTS_A_FILE, _TOKENS_AT_ONCE, _MOST_TOKENS = 20_000, 1024, 64


def embed(texts: Sequence[str], work: Path) -> np.ndarray:
    """The encoders' embeddings, side by side."""
    parts = []
    for folder, (name, prompt, weight) in ENCODERS.items():

        def encode(some: list[str], name: str = name, prompt: str = prompt) -> np.ndarray:
            return _outputs(name, [prompt + text for text in some])

        parts.append(weight * centred(kept(work / folder, texts, encode)))
    return np.hstack(parts)


def polarities(texts: Sequence[str], work: Path) -> np.ndarray:
    """The log odds that each text is positive."""
    logits = kept(work / "sst", texts, lambda some: _outputs(SENTIMENT, some))
    return logits[:, 1] - logits[:, 0]


def kept(
    folder: Path, texts: Sequence[str], compute: Callable[[list[str]], np.ndarray]
) -> np.ndarray:
    """Texts x outputs. Only those that no file in the folder holds are computed."""
    folder.mkdir(parents=True, exist_ok=True)
    all_keys = np.array([xxh3_64_intdigest(text.encode()) for text in texts], np.uint64)
    keys, firsts, places = np.unique(all_keys, return_index=True, return_inverse=True)
    saved = [np.load(path)["keys"] for path in folder.glob("*.npz")]
    missing = firsts[~np.isin(keys, np.concatenate([keys[:0], *saved]))]
    starts = range(0, len(missing), _TEXTS_A_FILE)
    for start in track(starts, f"Running {folder.name}", unit="files", total=len(starts)):
        rows = missing[start : start + _TEXTS_A_FILE]
        draft = folder / f"{all_keys[rows[0]]}.draft"
        with draft.open("wb") as file:
            outputs = compute([texts[row] for row in rows]).astype(np.float16)
            np.savez(file, keys=all_keys[rows], outputs=outputs)
        draft.replace(draft.with_suffix(".npz"))
    found = None
    for path in sorted(folder.glob("*.npz")):
        with np.load(path) as file:
            at = keys.searchsorted(file["keys"]).clip(max=len(keys) - 1)
            if (wanted := keys[at] == file["keys"]).any():
                outputs = file["outputs"]
                found = np.empty((len(keys), outputs.shape[1]), "f2") if found is None else found
                found[at[wanted]] = outputs[wanted]
    assert found is not None
    return found[places].astype(np.float32)


def _outputs(name: str, texts: list[str]) -> np.ndarray:
    """Logits, or else mean states of unit length. Batches of one length need no padding."""
    import torch

    tokenizer, model = _loaded(name)
    tokens = tokenizer(texts, truncation=True, max_length=_MOST_TOKENS)["input_ids"]
    lengths, order, parts = np.array(list(map(len, tokens))), [], []
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        for batch in np.array_split(rows, -(-len(rows) * length // _TOKENS_AT_ONCE)):
            with torch.inference_mode():
                output = model(input_ids=torch.tensor([tokens[row] for row in batch]))[0].float()
            parts.append(
                output if name == SENTIMENT else torch.nn.functional.normalize(output.mean(1))
            )
            order += batch.tolist()
    return torch.cat(parts).numpy()[np.argsort(order)]


@cache
def _loaded(name: str) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer

    kind = AutoModelForSequenceClassification if name == SENTIMENT else AutoModel
    is_quicker = torch.cpu.get_capabilities().get("avx512_bf16")
    model = kind.from_pretrained(name, attn_implementation="eager")  # Quicker on short texts.
    model.to(torch.bfloat16 if is_quicker else torch.float32)
    return AutoTokenizer.from_pretrained(name), model.eval()

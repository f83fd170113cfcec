"""Named arrays and text as one compressed array of bytes, to be unpacked only if it is needed."""

import io
import lzma
from typing import Any

import numpy as np


def pack(**parts: np.ndarray | str) -> np.ndarray:
    arrays: dict[str, Any] = {
        name: np.frombuffer(part.encode(), np.uint8) if isinstance(part, str) else part
        for name, part in parts.items()
    }
    np.savez(file := io.BytesIO(), **arrays)
    return np.frombuffer(lzma.compress(file.getvalue()), np.uint8)


def unpack(packed: np.ndarray) -> dict[str, np.ndarray]:
    with np.load(io.BytesIO(lzma.decompress(packed.data))) as file:
        return dict(file)


def text_of(part: np.ndarray) -> str:
    return str(part.data, "utf-8")

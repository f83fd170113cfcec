import json

import numpy as np
import pytest

from spacy_dataless import DatalessError
from spacy_dataless.storage import bundle as module
from spacy_dataless.storage.bundle import MANIFEST, Bundle

BUNDLE = Bundle("thing", {"a": 1}, {"grid": np.arange(6.0).reshape(2, 3), "names": ["é", "\n"]})


@pytest.fixture
def folder(tmp_path):
    BUNDLE.write(tmp_path)
    return tmp_path


def test_round_trip(folder):
    for loaded in (Bundle.read(folder, "thing"), Bundle.from_files(BUNDLE.to_files(), "thing")):
        assert loaded.array("grid").tolist() == [[0, 1, 2], [3, 4, 5]]
        assert loaded.strings("names") == ["é", "\n"]
        assert loaded.fingerprint == BUNDLE.fingerprint


def test_large_arrays_are_memory_mapped(folder, monkeypatch):
    monkeypatch.setattr(module, "MAPPED_BYTES", 16)
    array = Bundle.read(folder, "thing").array("grid")
    assert not array.flags.writeable
    assert array.sum() == 15


@pytest.mark.parametrize("name", ["grid.bin", "names.json", MANIFEST])
def test_a_damaged_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-2])
    with pytest.raises(DatalessError, match=f"{name} was cut short"):
        Bundle.read(folder, "thing")
    (folder / name).unlink()
    with pytest.raises(DatalessError, match=f"{name} is missing"):
        Bundle.read(folder, "thing")


@pytest.mark.parametrize(
    ("change", "message"), [({"format": 99}, "Upgrade"), ({"settings": {"a": 2}}, "altered")]
)
def test_a_changed_manifest_is_refused(folder, change, message):
    (folder / MANIFEST).write_text(json.dumps(BUNDLE.manifest | change))
    with pytest.raises(DatalessError, match=message):
        Bundle.read(folder, "thing")


def test_another_kind_is_refused(folder):
    with pytest.raises(DatalessError, match="'thing', not 'index'"):
        Bundle.read(folder, "index")

import mmap
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from spacy_dataless.errors import DatalessError
from spacy_dataless.storage import atomic, bundle
from spacy_dataless.storage.atomic import atomic_file, atomic_folder


def test_a_file_is_replaced_only_on_success_and_keeps_its_permissions(tmp_path):
    path = tmp_path / "out.txt"
    path.write_text("old")
    path.chmod(0o600)
    with pytest.raises(KeyboardInterrupt), atomic_file(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    with atomic_file(path) as draft:
        draft.write_text("new")
    assert path.read_text() == "new"
    assert path.stat().st_mode & 0o777 == 0o600
    assert list(tmp_path.iterdir()) == [path]


def test_a_folder_is_replaced_only_on_success(tmp_path):
    path = tmp_path / "model"
    path.mkdir()
    (path / "old").touch()
    with pytest.raises(RuntimeError), atomic_folder(path) as draft:
        (draft / "half").touch()
        raise RuntimeError
    assert [file.name for file in path.iterdir()] == ["old"]
    with atomic_folder(path) as draft:
        (draft / "new").touch()
    assert [file.name for file in path.iterdir()] == ["new"]
    assert list(tmp_path.iterdir()) == [path]


def test_a_folder_is_not_taken_for_a_file(tmp_path):
    with pytest.raises(DatalessError, match="is a folder"), atomic_file(tmp_path):
        pass


def test_a_failed_swap_puts_everything_back(tmp_path, monkeypatch):
    for name in ("a", "mine"):
        (tmp_path / name).write_text("old")
    rename = Path.rename

    def refuse_b(source, destination):
        if source.name == "b":
            raise PermissionError
        return rename(source, destination)

    monkeypatch.setattr(Path, "rename", refuse_b)
    with pytest.raises(PermissionError), atomic_folder(tmp_path, keep=["mine"]) as draft:
        for name in "abc":
            (draft / name).write_text("new")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        "a": "old",
        "mine": "old",
    }


def test_on_windows_a_draft_has_its_folders_usual_rights(tmp_path, monkeypatch):
    monkeypatch.setattr(atomic, "sys", SimpleNamespace(platform="win32"))
    (tmp_path / "usual").mkdir()
    with atomic_file(tmp_path / "out") as draft:
        draft.touch()
        assert draft.parent.stat().st_mode == (tmp_path / "usual").stat().st_mode


@pytest.mark.parametrize(("platform", "mapped"), [("linux", True), ("win32", False)])
def test_on_windows_a_loaded_folder_is_not_held_open(tmp_path, monkeypatch, platform, mapped):
    monkeypatch.setattr(bundle, "sys", SimpleNamespace(platform=platform))
    monkeypatch.setattr(bundle, "MAPPED_BYTES", 4000)
    bundle.Bundle("table", {}, {"rows": np.arange(1000)}).write(tmp_path)
    owner = bundle.Bundle.read(tmp_path, "table").array("rows")
    while getattr(owner, "base", None) is not None:
        owner = owner.base
    assert isinstance(owner, mmap.mmap) == mapped

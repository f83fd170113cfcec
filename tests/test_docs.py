"""The code in the README and the docs runs, and the links in them lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.fixture
def workplace(examples, tmp_path, monkeypatch):
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
@pytest.mark.filterwarnings("ignore::spacy_dataless.DatalessWarning")
def test_python_blocks_run(page, workplace, capsys):
    """A comment that begins with `# prints: ` gives a line of the output."""
    code = "\n".join(blocks(page, "python"))
    exec(compile(code, page.name, "exec"), {"__name__": "__main__"})
    assert set(re.findall(r"# prints: (.*)", code)) <= set(capsys.readouterr().out.splitlines())


def example_commands(page):
    text = "\n".join(blocks(page, "(?:sh|bash|console)")).replace("\\\n", " ")
    # The teaching page would wait for a person.
    commands = re.findall(r"python -m spacy dataless (?!teach)(.*examples/.*)", text)
    return [shlex.split(command, comments=True) for command in commands]


@pytest.mark.parametrize("page", list(filter(example_commands, PAGES)), ids=lambda p: p.name)
def test_commands_on_the_examples_run(page, workplace, dataless):
    for words in example_commands(page):
        result = dataless(*words)
        assert result.exit_code == 0, (words, result.output)


@each_page
def test_links_lead_to_files_and_headings(page):
    def exists(file, anchor):
        path = page.parent / file if file else page
        return path.exists() and (not anchor or anchor in anchors(path))

    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    assert [link for link in links if not exists(*link)] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

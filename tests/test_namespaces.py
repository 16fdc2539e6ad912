"""Each topic's namespace is a table of contents, and every released name still works."""

import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

import turncoat as tc
from turncoat.catalogue import TOPICS, all_studies

ROOT = Path(__file__).parents[1]
RELEASED = [line.split() for line in (ROOT / "tests/saved/release-0.1-calls.txt").read_text("utf-8").splitlines()]
TAUGHT = {f"{topic}.{name}": getattr(getattr(tc, topic), name) for topic in TOPICS for name in dir(getattr(tc, topic))}


def test_every_released_name_takes_its_released_arguments():
    assert len(RELEASED) > 120
    for name, *arguments in RELEASED:
        thing = resolve_name(name)
        if arguments:
            positional = [word for word in arguments if word[0] != "*"]
            parameters = inspect.signature(thing).parameters
            assert [*parameters][: len(positional)] == positional, name
            assert {word.lstrip("*") for word in arguments} <= parameters.keys(), name


def test_a_released_study_is_the_same_function_in_its_topic():
    earlier = set(tc.__all__) - set(dir(tc))
    assert {"candour", "herding", "false_claims", "following"} <= earlier
    for name in earlier:
        (topic,) = (getattr(tc, topic) for topic in TOPICS if name in getattr(tc, topic).__all__)
        assert getattr(topic, name) is getattr(tc, name) and inspect.isfunction(getattr(tc, name))
    assert tc.candour is tc.groupthink.preference_falsification


def test_what_the_released_notebooks_import_is_there():
    for name in (
        *("graphs.frames:pooled", "roles.checks:evil_found_beyond"),
        *("datasets.labels:unreserved", "agents.scoreboard:side_by_side"),
    ):
        assert callable(resolve_name(f"turncoat.{name}"))


def test_no_module_hides_a_call_and_no_two_studies_share_a_name():
    names = [own.name for own in all_studies()]
    assert len(names) == len(set(names)) > 30
    for topic in (getattr(tc, name) for name in TOPICS):
        assert all(inspect.isfunction(getattr(topic, name)) for name in topic.__all__)
        assert not {path.stem for path in Path(topic.__file__).parent.iterdir()} & set(topic.__all__)


def test_a_mistyped_name_gets_a_hint():
    with pytest.raises(AttributeError, match="Did you mean 'herding'"):
        _ = tc.groupthink.hearding


@pytest.mark.parametrize("name", TAUGHT)
def test_a_docstring_has_an_example_references_and_see_also(name):
    text = inspect.getdoc(TAUGHT[name])
    assert {"See Also", "References", "Examples"} <= set(re.findall(r"^(.+)\n-{3,}$", text, re.MULTILINE))
    assert ">>> " in text and "+SKIP" not in text


def test_the_docs_and_notebooks_teach_only_todays_names():
    earlier = set(tc.__all__) - set(dir(tc))
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md"), *(ROOT / "notebooks").glob("*.ipynb")]
    taught = {page.name: page.read_text("utf-8").partition("## Earlier names")[0] for page in pages}
    assert not [(page, name) for page, text in taught.items() for name in earlier if re.search(rf"tc\.{name}\b", text)]

"""No command or call replaces or deletes a file that turncoat did not write, or one that was edited since."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from maintenance import refit
from typer.testing import CliRunner

import logs
import turncoat as tc
from experiments import Talkers, play
from scripted_answers import obliging
from turncoat.cli import app
from turncoat.explorer.corrections import Corrections
from turncoat.outputs import Outputs
from turncoat.ownership import checksum
from turncoat.report import builds, folder
from turncoat.report.runner import Notebook

ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "tests" / "saved" / "release-0.1"
DEBATE = 'arena = "debate"\n[debate]\nquestions = "questions.csv"\nagents = 2\nrounds = 2'


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    """A user's folder, with all that the release wrote."""
    monkeypatch.chdir(shutil.copytree(RELEASED, tmp_path / "user"))


@pytest.fixture(autouse=True)
def drawn(monkeypatch):
    """In place of the kernels: each figure's files hold the number of the run. Those in ``skipped`` get none."""

    def draw(notebooks, plan):
        draw.runs += 1
        outcomes, files = [], {}
        for notebook in notebooks:
            for name in notebook.figures:
                own = [file for file in notebook.files if file.startswith(f"{name}.") and name not in draw.skipped]
                if own or name in draw.skipped:
                    made = {"files": own, "findings": [], "caption": ""} if own else {"skipped": "No."}
                    outcomes.append({"name": name, "title": name, "question": "Why?", **made})
                files |= dict.fromkeys(own, f"run\n{draw.runs}\n".encode())
        return outcomes, files

    draw.runs, draw.skipped = 0, set()
    monkeypatch.setattr(builds, "run_notebooks", draw)
    monkeypatch.setattr(builds, "public_corpus", lambda name, **_: tc.load("talk.csv"))
    return draw


def run(command):
    result = CliRunner().invoke(app, command.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def everything(place="."):
    return {path: path.is_file() and path.read_bytes() for path in Path(place).rglob("*")}


def refused(action, message):
    before = everything()
    with pytest.raises(tc.InputError, match=message):
        run(action) if isinstance(action, str) else action()
    assert everything() == before


def edit(name):
    path = Path(name)
    path.write_bytes(path.read_bytes() + b"\n ")
    return path.read_bytes()


# Each command, with some of the files that it writes.
COMMANDS = {
    "report talk.csv --out new": ("overview.png", "herding.csv", "index.html", "findings.md", "report.json"),
    "paper revac --out new": ("corpora.pdf", "avalon-wins.tex"),
    "explore talk.csv --out new/page.html": ("page.html",),
    "export talk.csv --out new": ("votes.csv",),
    "export talk.csv --to graphml --out new": ("g1.graphml",),
    "export talk.csv --to convokit --out new": ("index.json",),
    "export talk.csv --to datasets --out new": ("games/state.json",),
    "export talk.csv --to corpus --out new": ("manifest.json",),
    "bench revac --logs cases --out new": ("revac.csv", "revac.tex", "revac.answers.csv"),
    "bench avalon --logs two-games --export --context full --out new": ("test.jsonl", "train.csv"),
    "play debate.toml --scripted --out new": ("manifest.json",),
}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_replaces_its_own_files_and_no_others(command):
    paths = [Path("new", name) for name in COMMANDS[command]]
    for path in paths:
        logs.write(path, "mine")
        refused(command, f"{path.name}.*[Cc]hoose")
        shutil.rmtree("new")
    run(command)
    for path in paths:
        written = path.read_bytes()
        edit(path)
        refused(command, f"{path.name} has changed since turncoat wrote it.*Move or rename it")
        path.unlink()
        path.symlink_to(logs.write(Path("elsewhere").resolve(), "mine"))
        refused(command, f"{path.name} is a link")
        path.unlink()
        # As git checks it out on Windows.
        path.write_bytes(written.replace(b"\n", b"\r\n"))
    logs.write(Path("new/notes.txt"), "mine")
    run(command)
    assert Path("new/notes.txt").read_bytes() == b"mine"
    assert not any(b"\r\n" in path.read_bytes() for path in paths)


@pytest.mark.parametrize("command", ["report", "export", "export --to corpus", "explore", "bench revac --logs"])
def test_the_place_is_checked_before_the_logs_are_read(command):
    refused(f"{command} nowhere.csv --out talk.csv/page.html", "talk.csv is a file")


def test_a_log_that_is_named_like_a_figure_stays(drawn):
    shutil.copy(ROOT / "tests" / "cases" / "consensus.csv", ".")
    refused("report consensus.csv --out .", "consensus.csv is not a file that turncoat wrote")
    assert not drawn.runs


def test_a_report_goes_beside_the_users_files():
    wrapper, log = logs.write(Path("overview.tex"), "mine"), Path("talk.csv").read_bytes()
    for _ in range(2):
        run("report talk.csv --out .")
    assert wrapper.read_bytes() == b"mine" and Path("talk.csv").read_bytes() == log


def test_every_file_in_the_way_is_named():
    for name in ("herding.csv", "index.html", "overview.png"):
        logs.write(Path("new", name), "mine")
    refused("report talk.csv --out new", "overview.png is not .* 2 more in the way: herding.csv, index.html")


def test_an_edit_during_the_run_is_not_lost_either(drawn, monkeypatch):
    def editing(*arguments):
        edit("report/overview.csv")
        return drawn(*arguments)

    monkeypatch.setattr(builds, "run_notebooks", editing)
    with pytest.raises(tc.InputError, match=r"overview\.csv has changed"):
        run("report talk.csv --out report")
    assert Path("report/index.html").read_bytes() == (RELEASED / "report/index.html").read_bytes()


def test_a_figure_that_other_logs_cannot_support_goes(drawn):
    drawn.skipped = {"overview"}
    run("report talk.csv --out report")
    assert not [*Path("report").glob("overview.*")]


@pytest.mark.parametrize("name", ["overview.csv", "findings.md"])
def test_an_edit_in_a_released_report_shows(name):
    edit(f"report/{name}")
    refused("report talk.csv --out report", f"{name} has changed")


@pytest.mark.parametrize("name", ["consensus.png", "index.html", "report.json"])
def test_a_released_report_vouches_only_for_what_it_lists(name):
    logs.write(Path("report", name), '{"mine": true}')
    refused("report talk.csv --out report", "is not a file that turncoat wrote")


def test_a_report_needs_no_hidden_file_and_may_be_put_back_by_git():
    run("report talk.csv --out report")
    shutil.copytree("report", "copy", ignore=shutil.ignore_patterns(".*"))
    shutil.copytree("copy", "edited")
    run("report talk.csv --out copy")
    edit("edited/overview.png")
    refused("report talk.csv --out edited", "overview.png has changed")
    shutil.copytree(RELEASED / "report", "report", dirs_exist_ok=True)
    run("report talk.csv --out report")


def test_the_committed_figures_can_be_made_again_in_any_checkout():
    for path in Path(
        shutil.copytree(ROOT / "figures", "figures", ignore=shutil.ignore_patterns("demo", "local"))
    ).iterdir():
        if path.suffix not in (".png", ".pdf"):
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    listed = {path.name for path in Path("figures").glob("[!.]*")}
    assert listed <= {"index.html", "supplement.html", "findings.md", "report.json"}.union(
        *(Notebook(path).files for path in (ROOT / "notebooks").glob("[0-9]*.ipynb"))
    )
    run("paper revac")
    assert Path("figures/corpora.csv").read_bytes() == b"run\n1\n"


def test_rebuilding_one_figure_neither_minds_nor_forgets_an_edit_to_another(drawn):
    run("paper revac")
    mine = edit("figures/herding.csv")
    run("paper revac --only corpora")
    assert Path("figures/herding.csv").read_bytes() == mine and "herding" in folder.earlier_outcomes(Path("figures"))
    refused("paper revac", "herding.csv has changed")
    Path("figures/.turncoat-report.json").unlink()
    refused("paper revac --only herding", "herding.csv has changed")


def test_a_figure_that_one_run_of_the_paper_skips_is_still_ours(drawn):
    for drawn.skipped in (set(), {"herding"}, set()):
        run("paper revac")
    assert Path("figures/herding.csv").read_bytes() == b"run\n3\n"


def test_another_format_clears_the_earlier_export_but_for_what_was_edited():
    run("export talk.csv --out export")
    mine = edit("export/votes.csv")
    run("export talk.csv --to graphml --out export")
    assert {path.name for path in Path("export").glob("[!.]*")} == {"votes.csv", "g1.graphml"}
    assert Path("export/votes.csv").read_bytes() == mine
    refused(lambda: tc.to_csv(tc.load("talk.csv"), "export"), "votes.csv has changed")


def test_an_export_does_not_replace_what_it_reads():
    refused("export export/utterances.csv --to graphml --out export", "is an earlier export")
    run("export talk.csv --to convokit --out export")
    refused("export export --out export", "is an earlier export")


def test_an_export_and_a_report_share_a_folder():
    run("export talk.csv --out report")
    run("report talk.csv --out report")
    run("export talk.csv --to graphml --out report")
    assert Path("report/overview.csv").exists() and not Path("report/votes.csv").exists()


@pytest.mark.parametrize("version", [1, 2])
def test_a_record_counts_only_inside_its_folder(version):
    Path("export/up").symlink_to(Path.cwd())
    names = ["../talk.csv", str(Path("talk.csv").resolve()), "up/talk.csv", "up", "."]
    files = names if version == 1 else dict.fromkeys(names, checksum(Path("talk.csv")))
    logs.write(Path("export/.turncoat-export.json"), {"version": version, "files": files})
    run("export talk.csv --to graphml --out export")
    assert Path("talk.csv").exists() and Path("export/up").is_symlink()


@pytest.mark.parametrize(("content", "message"), [("{", "damaged"), ("[1]", "damaged"), ({"version": 3}, "newer")])
def test_a_record_that_cannot_be_read_is_not_guessed_at(content, message):
    logs.write(Path("export/.turncoat-export.json"), content)
    refused("export talk.csv --out export", message)


@pytest.mark.parametrize("moves", range(5))
def test_a_run_that_dies_while_its_files_move_in_can_be_repeated(moves, monkeypatch):
    outputs, real, left = Outputs("new", "trial"), Path.replace, iter(range(moves))

    def dying(path, target):
        if Path(target).parent == Path("new") and next(left, None) is None:
            raise KeyboardInterrupt
        return real(path, target)

    outputs.write({"a": "1", "b": "1", "old": "1"})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", dying)
        outputs.write(dict.fromkeys("abc", "2"), stale=["old"])
    outputs.write(dict.fromkeys("abc", "3"), stale=["old"])
    assert {path.name: path.read_bytes() for path in Path("new").glob("[!.]*")} == dict.fromkeys("abc", b"3")
    assert len([*Path("new").iterdir()]) == 4


def test_a_page_is_known_wherever_it_is_moved_and_an_edited_released_one_is_not():
    explorer = tc.explore(tc.load("talk.csv"), public=True)
    explorer.export(explorer.export("first.html").rename("second.html"))
    page = Path("explorer.html")
    page.write_bytes(page.read_bytes().replace(b"<body>", b"<body><p>My notes</p>"))
    refused(lambda: explorer.export(page), "explorer.html has changed")
    refused(lambda: explorer.export("report/index.html"), "index.html is not a file that turncoat wrote here")


def test_corrections_go_in_no_other_file_and_keep_what_was_added_by_hand():
    log = tc.load("talk.csv")
    refused(lambda: Corrections("cases/cases.json").set_stances(log, "1", []), "cases.json holds no corrections")
    logs.write(Path("corrections.json"), json.loads(Path("corrections.json").read_bytes()) | {"note": "mine"})
    Corrections("corrections.json").set_stances(log, "1", [])
    assert json.loads(Path("corrections.json").read_bytes())["note"] == "mine"


@pytest.mark.parametrize("content", ["mine", {"name": "my app"}, {"format": "other", "version": 7}])
def test_a_save_leaves_a_users_manifest_even_beside_its_own_tables(content):
    logs.write(Path("debate/manifest.json"), content)
    refused(lambda: tc.load("talk.csv").save("debate"), "manifest.json is not a file that turncoat wrote")


def test_a_save_leaves_an_edited_table_and_a_users_copy():
    corpus = tc.load("talk.csv")
    corpus.save("saved")
    [votes] = Path("saved").glob("votes.*")
    copy = Path(shutil.copy(votes, votes.with_name(f"my_{votes.name}")))
    mine = edit(votes)
    refused(lambda: corpus.save("saved"), f"{votes.name} has changed")
    refused(lambda: tc.save_parts([corpus], "saved"), f"{votes.name} has changed")
    tc.simulate_games(1).save("saved")
    assert votes.read_bytes() == mine and copy.exists() and len(tc.load("saved")) == 1


@pytest.mark.parametrize("name", ["journal/design.json", "journal/tokens.txt", "journal/lock", "journal/diary.md"])
def test_a_users_own_journal_is_no_experiments(name):
    logs.write(Path("new", name), {"version": 1, "design": {"colour": "red"}})
    refused("play debate.toml --scripted --out new", f"holds other files, such as .*{Path(name).name}")


def test_resuming_keeps_edits_to_the_journal():
    play(Path(), DEBATE, games=3)
    design, game = edit("out/journal/design.json"), edit("out/journal/games/trial-00000.json")
    assert len(play(Path(), DEBATE, games=6)) == 6
    assert Path("out/journal/design.json").read_bytes() == design
    assert Path("out/journal/games/trial-00000.json").read_bytes() == game


def test_an_edited_game_is_not_played_again_with_its_series(chat_server):
    pytest.importorskip("textarena")
    text, chat_server.answer = "games = 2\n[conditions]\nnotes = true\n[notes]\nseries = 2", Talkers()
    play(Path(), text, server=chat_server)
    Path("out/journal/games/trial-00000.json").unlink()
    edit("out/journal/games/trial-00001.json")
    refused(lambda: play(Path(), text, server=chat_server), "trial-00001.json has changed")


def test_no_token_is_spent_while_a_file_is_in_the_way(chat_server):
    edit(next(Path("debate").glob("votes.*")))
    refused(f"play debate.toml --out debate --base-url {chat_server.url}", "votes.* has changed")
    logs.write(Path("scores/revac.tex"), "mine")
    refused(f"bench revac --logs cases --model m --base-url {chat_server.url}", "revac.tex is not")
    assert not chat_server.bodies


def test_a_repeated_benchmark_run_does_not_replace_one_that_was_edited(chat_server):
    chat_server.answer = obliging()
    command = f"bench revac --logs cases --model again --base-url {chat_server.url} --agent revac"
    run(command)
    run(command)
    [file] = Path("scores/runs").glob("revac.again.*")
    edit(file)
    refused(command, f"{file.name} has changed")


def test_examples_for_fine_tuning_from_the_release_are_replaced_unless_they_were_added_to():
    command = "bench avalon --logs two-games --export --context full --out examples"
    shutil.copytree("examples", "more")
    edit("more/test.jsonl")
    refused(command.replace("examples", "more"), "test.jsonl is not")
    run(command)


def test_a_refit_replaces_what_git_holds_and_its_own_results_but_no_edit(monkeypatch):
    scores = logs.write(Path.cwd() / refit.WRITTEN["claims"][0], "committed")
    for words in ("init -q", "add data", "-c user.name=a -c user.email=a@example.org commit -qm a"):
        subprocess.run(["git", *words.split()], check=True)
    monkeypatch.setattr(refit, "ROOT", Path.cwd())
    monkeypatch.setitem(refit.PARTS, "claims", lambda: edit(scores))
    refit.main("detector")
    refit.main("detector")
    edit(scores)
    with pytest.raises(SystemExit, match=r"claim_detection\.csv has changed"):
        refit.main("detector")

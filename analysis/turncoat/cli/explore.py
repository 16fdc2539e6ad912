"""``turncoat explore``."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from turncoat.cli.common import AnswerPattern, Columns, Encoding, Logs, read_logs, say, warn_of_issues


def explore(
    logs: Logs,
    out: Annotated[Path, typer.Option("--out", "-o", help="The HTML file to write.")] = Path("explorer.html"),
    games: Annotated[
        list[str] | None,
        typer.Option("--game", help="Only the game with this id. May be repeated. Or your own game's TOML file."),
    ] = None,
    public: Annotated[bool, typer.Option("--public", help="Leave out all that was not public.")] = False,
    viewer: Annotated[str | None, typer.Option("--viewer", help="Leave out all that this player did not know.")] = None,
    corrections: Annotated[
        Path | None, typer.Option("--corrections", help="By default turncoat-corrections.json, if it is here.")
    ] = None,
    labels: Annotated[
        bool, typer.Option("--labels", help="Show the shipped model labels of false claims, where a game has them.")
    ] = False,
    columns: Columns = None,
    answer_pattern: AnswerPattern = None,
    encoding: Encoding = None,
) -> None:
    """Write games as one HTML file that opens in any browser, offline."""
    from turncoat.errors import InputError
    from turncoat.explorer import session
    from turncoat.explorer.corrections import FILE
    from turncoat.explorer.page import MOST_GAMES, SECRETS
    from turncoat.explorer.target import checked_target

    checked_target(out)
    if corrections is not None and not corrections.exists():
        raise InputError(f"{corrections} does not exist. Name the file in which the explorer saved corrections.")
    files = [name for name in games or () if name.lower().endswith(".toml")]
    if len(files) > 1:
        raise InputError(f"--game names {len(files)} TOML files. Keep one.")
    games = [name for name in games or () if name not in files]
    corpus = read_logs(logs, columns, answer_pattern, encoding, files[0] if files else None)
    if not games and len(corpus) > MOST_GAMES:
        example = corpus.games["game_id"][0]
        raise InputError(f"A file takes {MOST_GAMES} games, not {len(corpus):,}. Choose some, as in --game {example}")
    warn_of_issues(corpus)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        explorer = session.explore(corpus, corrections=corrections or FILE, labels=labels)
        written = explorer.export(out, games or None, viewer=viewer, public=public)
    say(f"Open {written}")
    if viewer is None and not public:
        say(f"{SECRETS} With --public or --viewer, they are left out.", err=True)

"""A folder that ``convokit.Corpus(filename=...)`` opens. It is plain JSON, so writing it needs no ConvoKit."""

import json
import os
from collections.abc import Iterator
from typing import Any

import polars as pl

from turncoat.corpus.bundle import Corpus
from turncoat.export.folder import staged
from turncoat.features.labels import FULL_NAME, message_labels

Fields = dict[str, Any]
_FILES = ("utterances.jsonl", "speakers.json", "conversations.json", "corpus.json", "index.json")
_VOTE = ("seq", "ref", "round", "ballot", "voter", "target", "choice", "automatic", "position", "visible", "flag")


def to_convokit(corpus: Corpus, folder: str | os.PathLike[str]) -> None:
    """Write a ConvoKit corpus with a conversation for each game in which something is said.

    Each utterance replies to the one before it, and its timestamp is its ``seq``. A speaker's id is
    ``GAME/PLAYER``, since one name in two games is seldom one person. A game's votes are in its metadata.
    """
    games = corpus.games.join(corpus.utterances, on="game_id", how="semi", maintain_order="left")
    games = games.drop("meta", "game_definition")
    votes = corpus.votes.group_by("game_id").agg(votes=pl.struct(_VOTE))
    games = games.join(votes, on="game_id", how="left", maintain_order="left")
    conversations = {game.pop("game_id"): game for game in games.iter_rows(named=True)}
    speakers = {
        f"{row.pop('game_id')}/{row['player']}": row for row in corpus.players.drop("meta").iter_rows(named=True)
    }
    index: dict[str, dict[str, list[str]]] = {
        f"{part}-index": {} for part in ("utterances", "speakers", "conversations", "overall")
    }

    def indexed(part: str, meta: Fields) -> Fields:
        for key, value in meta.items():
            kinds = index[f"{part}-index"].setdefault(key, [])
            if value is not None and str(type(value)) not in kinds:
                kinds.append(str(type(value)))
        return meta

    with staged(folder, _FILES) as draft:
        # ConvoKit opens its files in the system's encoding, so they are kept to ASCII.
        with (draft / "utterances.jsonl").open("w", encoding="ascii", newline="\n") as stream:
            for utterance in _utterances(corpus):
                indexed("utterances", utterance["meta"])
                stream.write(json.dumps(utterance) + "\n")
        documents: dict[str, Any] = {
            part: {key: {"meta": indexed(part, meta), "vectors": []} for key, meta in entries.items()}
            for part, entries in (("speakers", speakers), ("conversations", conversations))
        }
        documents["corpus"] = indexed("overall", {"name": "turncoat", "simulated": corpus.games["simulated"].any()})
        documents["index"] = {**index, "version": 1, "vectors": []}
        for name, document in documents.items():
            (draft / f"{name}.json").write_text(json.dumps(document), encoding="ascii")


def _utterances(corpus: Corpus) -> Iterator[Fields]:
    heard = corpus.audiences.group_by("game_id", "seq").agg(
        audience=pl.col("listeners").explode().unique(maintain_order=True), public=pl.col("public").any()
    )
    whispers = heard.filter(~pl.col("public")).drop("public")
    rows = corpus.utterances.drop("meta").join(whispers, on=["game_id", "seq"], how="left", maintain_order="left")
    if (labels := message_labels(corpus)).height:
        names = {"labels": FULL_NAME.filter(~pl.col("unread")), "labels_unread": FULL_NAME.filter("unread")}
        labels = labels.group_by("game_id", "seq").agg(**names)
        rows = rows.drop(*names, strict=False).join(labels, on=["game_id", "seq"], how="left", maintain_order="left")
    latest: dict[str, str] = {}
    for meta in rows.iter_rows(named=True):
        game, seq, speaker, text = (meta.pop(key) for key in ("game_id", "seq", "speaker", "text"))
        before, latest[game] = latest.get(game), f"{game}/{seq}"
        yield {
            **{"id": latest[game], "conversation_id": game, "speaker": f"{game}/{speaker}", "text": text},
            **{"reply-to": before, "timestamp": seq, "meta": meta, "vectors": []},
        }

"""Whether players hold to what they said: contradictions, and a profile of each player."""

import polars as pl

from turncoat.alignment.trials import first_rows
from turncoat.annotate.stances import readable
from turncoat.corpus.bundle import Corpus
from turncoat.corpus.earlier import with_latest
from turncoat.corpus.parts import by_partition, by_partition_sorted, worked_out_once
from turncoat.corpus.pooling import IS_PLAY, analysable
from turncoat.corpus.setting import role_is
from turncoat.features import needs
from turncoat.features.answers import answer_edges, answers_with_edges
from turncoat.features.declaration import study
from turncoat.features.edges import TALK
from turncoat.features.open_play import open_claims, open_edges
from turncoat.inference.measures import Mean, Rate

_PLAYER = ["game_id", "player"]
_COLUMNS = ("game_id", "round", "seq", "ref", "player", "kind", "about", "role", "earlier_ref")
# To reject a party says nothing against any one of its members, so it contradicts no defence.
_CLASHES = {
    "defend vote": "defends_then_votes",
    "defend nominate": "defends_then_nominates",
    "accuse spare": "accuses_then_spares",
    "accuse approve": "accuses_then_approves",
    "accuse propose": "accuses_then_proposes",
}


@by_partition
def _counts(corpus: Corpus) -> pl.DataFrame:
    games = readable(analysable(corpus))
    counts = contradicting_moves(games).group_by(_PLAYER).agg(pl.first("ref"), contradictions=pl.sum("count"))
    return games.players.select(_PLAYER).join(counts, on=_PLAYER, how="left", maintain_order="left").fill_null(0)


@study(
    question="Whose words clash with their own acts, or with another's claim?",
    plot=None,
    cases=lambda corpus: Mean(_counts(corpus), "contradictions"),
    trial=lambda corpus: first_rows(lambda games: contradicting_moves(readable(games)), corpus),
)
@by_partition_sorted
def contradictions(corpus: Corpus) -> pl.DataFrame:
    """Open statements and acts that cannot both be taken at face value.

    - ``competing_claims``: a player claims a role that only one can hold, and that another has claimed.
    - ``changed_claim``: a player claims a role other than the last that they claimed.
    - ``defends_then_votes``, ``accuses_then_spares`` and the like: an act goes against the player's last word on
      its target in that round. The reason given with a vote counts as said before it.

    Each rests on stances, so a misread one makes a false contradiction: read the two refs. Games whose talk is
    unread are left out.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``round``, ``seq``, ``ref``, ``player``, ``kind``, ``about`` (the other player), ``role``
        and ``earlier_ref``.

    See Also
    --------
    null_model_tests : whether they give evil players away.
    compare : it compares the mean number for each group's players. A case has the ``ref`` of the player's first.

    References
    ----------
    .. [1] Arya, Anish and Ranjan. Revac: A Social Deduction Reasoning Agent.

    Examples
    --------
    >>> import turncoat as tc
    >>> rows = {"game": "g", "round": 1, "speaker": ["Ann", "Bo"], "text": ["I am the doctor.", "No, I am the doctor."]}
    >>> tc.alignment.contradictions(tc.load(pl.DataFrame(rows))).select("player", "kind", "about", "role").rows()
    [('Bo', 'competing_claims', 'Ann', 'doctor')]
    """
    games = readable(corpus)
    firsts = _sole_claims(games)
    competing = (
        firsts.join(
            firsts.select("game_id", "role", about="player", earlier_ref="ref", then="seq"), on=["game_id", "role"]
        )
        .filter(pl.col("then") < pl.col("seq"))
        .with_columns(kind=pl.lit("competing_claims"))
    )
    table = pl.concat([_against_oneself(games), competing], how="diagonal")
    return table.select(_COLUMNS).sort("game_id", "seq", "kind", "about")


def contradicting_moves(games: Corpus) -> pl.DataFrame:
    """The rows of :func:`contradictions` by ``count``, since a claim has one for every rival before it."""
    rivals = pl.col("seq").rank("min").over("game_id", "role") - 1
    parts = (_against_oneself(games).with_columns(count=1), _sole_claims(games).with_columns(count=rivals))
    rows = pl.concat(part.select(*_PLAYER, "round", "seq", "ref", pl.col("count").cast(pl.UInt32)) for part in parts)
    return rows.filter(pl.col("count") > 0).sort("game_id", "seq")


def _claims(games: Corpus) -> pl.DataFrame:
    return open_claims(games).rename({"speaker": "player", "target": "role"})


def _sole_claims(games: Corpus) -> pl.DataFrame:
    is_shared = role_is(games, pl.col("role"), lambda role: role.shared)
    return _claims(games).filter(~is_shared).unique([*_PLAYER, "role"], keep="first")


def _against_oneself(games: Corpus) -> pl.DataFrame:
    changed = (
        _claims(games)
        .with_columns(earlier_ref=pl.col("ref").shift().over(_PLAYER), kind=pl.lit("changed_claim"))
        .filter(pl.col("role") != pl.col("role").shift().over(_PLAYER))
    )
    return pl.concat([changed, _acts_after_words(games).drop_nulls("kind")], how="diagonal")


@worked_out_once
def _acts_after_words(corpus: Corpus) -> pl.DataFrame:
    """Every act on a player about whom the actor had spoken in that round, with the ``kind`` of clash, if any."""
    edges, pair = open_edges(corpus, answers=False), ["game_id", "round", "actor", "target"]
    is_talk = pl.col("relation").is_in(TALK)
    said = edges.filter(is_talk).select(*pair, said="relation", earlier_ref="ref", then="seq")
    parts = (edges.filter(~is_talk, pl.col("relation") != "reject"), answer_edges(corpus, said.select(pair)))
    acts = pl.concat(part.select(*pair, "seq", "ref", "relation") for part in parts)
    reasons = acts.join(said.with_columns(ref="earlier_ref"), on=[*pair, "ref"])
    return (
        pl.concat([with_latest(acts, said, pair).drop_nulls("then"), reasons], how="diagonal")
        .sort("then", maintain_order=True)
        .unique([*pair, "seq"], keep="last")
        .rename({"actor": "player", "target": "about"})
        .with_columns(
            kind=pl.concat_str("said", "relation", separator=" ").replace_strict(
                _CLASHES, default=None, return_dtype=pl.String
            )
        )
    )


@by_partition_sorted
def _checked_acts(corpus: Corpus) -> pl.DataFrame:
    acts = _acts_after_words(readable(analysable(corpus))).sort("game_id", "seq", "about")
    return acts.select(*_PLAYER, "ref", "round", "about", "said", "earlier_ref", "relation", "kind")


@study(
    question="What has each player claimed and done, and do they act as they speak?",
    needs=[needs.exact_answers],
    plot=None,
    cases=lambda corpus: Rate(_checked_acts(corpus), pl.col("kind").is_null()),
    trial=lambda corpus: readable(corpus).players,
)
@by_partition
def player_profiles(corpus: Corpus) -> pl.DataFrame:
    """Each player's open record: claims, stances, votes and consistency. Games whose talk is unread are left out.

    Returns
    -------
    polars.DataFrame
        ``game_id``, ``player``, the true ``role`` and ``team``, ``n_utterances``; the lists ``claims``,
        ``accused``, ``defended`` and ``voted_against``, each in order of first occurrence; ``reversals`` (turns
        from accusing a player to defending them, or back); ``n_checked`` (acts on a player whom they had spoken
        of in that round); ``consistency`` (the share of those that agree with their words); ``contradictions``;
        and the ``refs`` of all their edges.

    See Also
    --------
    contradictions : each clash, with its refs.
    compare : it compares consistency, over all the checked acts of each group.

    References
    ----------
    .. [1] Arya, Anish and Ranjan. Revac: A Social Deduction Reasoning Agent.

    Examples
    --------
    >>> import turncoat as tc
    >>> table = tc.alignment.player_profiles(tc.simulate_games(1))
    >>> table.select("player", "accused", "voted_against", "consistency").row(0)
    ('Ivy', ['Dogwood', 'Ginkgo'], ['Dogwood', 'Ginkgo'], 1.0)
    """
    games = readable(corpus)
    edges = open_edges(games, answers=False).rename({"actor": "player"})
    moves = pl.concat(part.select(*_PLAYER, "seq", "ref") for part in (edges, answers_with_edges(games)))

    def targets(relation: str) -> pl.Expr:
        return pl.col("target").filter(relation=relation).unique(maintain_order=True)

    turned = pl.col("relation") != pl.col("relation").shift().over(*_PLAYER, "target")
    parts = [
        games.utterances.filter(IS_PLAY).group_by("game_id", player="speaker").agg(n_utterances=pl.len()),
        open_claims(games).group_by("game_id", player="speaker").agg(claims=targets("claim")),
        edges.group_by(_PLAYER).agg(
            accused=targets("accuse"), defended=targets("defend"), voted_against=targets("vote")
        ),
        edges.filter(pl.col("relation").is_in(TALK)).filter(turned).group_by(_PLAYER).agg(reversals=pl.len()),
        _acts_after_words(games).group_by(_PLAYER).agg(n_checked=pl.len(), consistency=pl.col("kind").is_null().mean()),
        contradicting_moves(games).group_by(_PLAYER).agg(contradictions=pl.sum("count")),
        moves.sort("seq").group_by(_PLAYER).agg(refs=pl.col("ref").unique(maintain_order=True)),
    ]
    table = games.players.select(*_PLAYER, "role", "team")
    for part in parts:
        table = table.join(part, on=_PLAYER, how="left", maintain_order="left")
    return table.with_columns(pl.col(pl.UInt32).fill_null(0).cast(pl.Int64), pl.col(pl.List(pl.String)).fill_null([]))

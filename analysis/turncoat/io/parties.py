"""Avalon's parties as a chat announces them: each is proposed, voted on by all at once, and sent on its quest."""

from collections import Counter

from turncoat.corpus.builder import NOBODY, GameBuilder, Row


class Parties:
    """A ballot is on the latest proposal, and its votes are shown together."""

    def __init__(self, game: GameBuilder) -> None:
        self.game = game
        self._proposal: Row = {}
        self._attempts: Counter[int] = Counter()

    def propose(self, leader: str | None, party: list[str], flag: str | None = None) -> None:
        self._proposal = self.game.propose("party", leader, party, flag=flag)

    def vote(self, choices: dict[str, str], quest: int) -> None:
        game = self.game
        self._attempts[quest] += 1
        ballot = f"{quest}.{self._attempts[quest]}"
        votes = [
            game.vote(voter, ballot, choice=choice, position=1, visible=False, to=NOBODY)
            for voter, choice in choices.items()
        ]
        if len(votes) != len(game.roster):
            game.issue("warning", f"The ballot lists {len(votes)} votes for {len(game.roster)} players.")
        self._proposal["ballot"] = ballot
        yes = list(choices.values()).count("yes")
        outcome = "approved" if yes > len(game.roster) / 2 else "rejected"
        game.event("ballot_result", ballot=ballot, value=outcome, detail={"yes": yes, "no": len(votes) - yes})
        for vote in votes:
            game.tell(vote)
        game.close_ballot(ballot, "party", order="simultaneous", outcome=outcome)

    def quest(self, result: str) -> None:
        game, party, flag = self.game, self._proposal.get("members", []), None
        if result == "fail" and party and not set(party) & set(game.team("evil")):
            flag = "contradicted"
            game.flag_game(flag)
            game.issue("warning", "A party logged as all good fails its quest: the logged party is doubtful.")
        game.event("quest", value=result, ballot=self._proposal.get("ballot"), detail={"members": party}, flag=flag)

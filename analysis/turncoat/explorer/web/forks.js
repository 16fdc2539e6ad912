// A fork beside its parent. They share every step up to the fork, and then go on turn for turn.

const FAILURES = new Set(["transport_error", "fallback", "engine_failure"]);
const INTERVENTIONS = {
  resample: "Nothing was changed: the game was only played again.",
  inject_message: "The experimenter wrote a message for a player.",
  inject_speech: "The experimenter wrote a message for a player.",
  inject_vote: "The experimenter cast a player's vote.",
};
const turnWords = (line) =>
  line ? [line.who, line.act, line.text && `“${line.text}”`].filter(Boolean).join(" ") : "nothing more";

class Beside {
  constructor(game, sheet) {
    this.sheet = sheet;
    this.isParent = game.sheet.about.parent_id === sheet.about.game_id;
    this.fork = (this.isParent ? game.sheet : sheet).about;
    const go = (step) => game.go(this.counterpart(sheet, step, game.sheet));
    this.transcript = new Transcript(sheet, { go }, this.isParent ? "The parent" : "The fork");
    this.transcript.node.dataset.scroll = sheet.about.game_id;
  }

  /** The steps after the fork. An experimenter's note has no counterpart, and would put the two out of step. */
  ownSteps(sheet) {
    return sheet.lines.flatMap((line, step) =>
      line.at > this.fork.fork_seq && line.event !== "injection" ? [step] : [],
    );
  }

  counterpart(from, step, to) {
    const { at } = from.lines[step];
    if (at <= this.fork.fork_seq) return stepAt(to, at);
    return this.ownSteps(to)[this.ownSteps(from).filter((own) => own < step).length] ?? to.lines.length - 1;
  }

  follow(game) {
    if (game.line) this.transcript.show(this.counterpart(game.sheet, game.step, this.sheet));
  }

  /** What was done to the fork, the first turn that came out otherwise, and who then voted otherwise. */
  changes(own) {
    const [fork, parent] = this.isParent ? [own, this.sheet] : [this.sheet, own],
      { intervention, fork_ref: ref } = this.fork;
    const [after, before] = [fork, parent].map((sheet) =>
      this.ownSteps(sheet)
        .map((step) => sheet.lines[step])
        .filter((line) => line.text !== undefined || line.act),
    );
    const turns = Array.from({ length: Math.max(after.length, before.length) }, (_, turn) => turn);
    const first = turns.find((turn) => turnWords(after[turn]) !== turnWords(before[turn]));
    const recast = fork.players.flatMap((player) => {
      const was = parent.players.find((other) => other.player === player.player);
      const changed = ["role", "model"].filter((name) => was && was[name] !== player[name]);
      return changed.map((name) => ` ${player.player}'s ${name} is ${player[name]}, not ${was[name]}.`);
    });
    // Later ballots are no longer among the same players, nor on the same question.
    const opening = after.find((line) => line.vote);
    const ballot = (lines) =>
      new Map(
        lines
          .filter((line) => opening && line.vote?.ballot === opening.vote.ballot)
          .map((line) => [line.who, line.act]),
      );
    const earlier = ballot(before),
      votes = [...ballot(after)].filter(([who, act]) => earlier.get(who) !== act);
    const row = (name, ...words) => h("p", { dir: "auto" }, h("b", {}, `${name}: `), words);
    const done =
      INTERVENTIONS[intervention] ?? (intervention ? `Set: ${spaced(intervention)}.` : "The log does not say what.");
    return [
      row(`Changed after ref ${ref}`, done, recast),
      first === undefined
        ? row("First difference", "none. Every turn came out the same.")
        : [
            row("First difference, in the fork", shortened(turnWords(after[first]), 140)),
            row("In the parent", shortened(turnWords(before[first]), 140)),
          ],
      opening &&
        row(
          "The next vote",
          votes.map(([who, act]) => `${who} ${act} (parent: ${earlier.get(who) ?? "no vote"})`).join("; ") ||
            "the same",
          ".",
        ),
    ];
  }

  outcome(sheet, name) {
    const deaths = sheet.lines.filter((line) => line.death && line.at > this.fork.fork_seq).map((line) => line.act);
    const end = sheet.about.winner ? `${sheet.about.winner} wins` : "no winner is logged";
    // Two games may part only because a model failed to answer in one of them.
    const failed = sheet.lines.filter((line) => FAILURES.has(line.flag) && line.at > this.fork.fork_seq).length;
    return h(
      "p",
      {},
      h("b", {}, `${name}: `),
      [...deaths, end].join("; "),
      ". ",
      failed > 0 && chip(counted(failed, "failed turn"), "tc-warn"),
    );
  }
}

function forkPanel(game) {
  const { sheet, beside } = game,
    { parent_id: parent } = sheet.about;
  if (!seesAll(sheet))
    return note("No player knew how the game would have gone otherwise, so only the all-seeing view compares forks.");
  const relatives = game.relatives();
  if (relatives.length === 0)
    return note(
      parent
        ? `Its parent, ${parent}, is not among these games. The transcript has their shared past.`
        : "This game is no fork, and none of these games is a fork of it.",
    );
  if (!beside) return note("Opening the other game…");
  const words = (other) =>
    other.game_id === parent
      ? `Parent ${other.game_id}`
      : `Fork at ${other.fork_ref}, ${spaced(other.intervention)}, ${other.winner ?? "nobody"} wins: ${other.game_id}`;
  const other = beside.sheet.about.game_id,
    names = beside.isParent ? ["This fork", "Its parent"] : ["This game", "The fork"];
  return [
    h(
      "div",
      { class: "tc-row tc-picker" },
      menu(
        "Game to compare",
        relatives.map((relative) => [relative.game_id, words(relative)]),
        other,
        (id) => game.compare(id),
      ),
      button("Go to the split", () => game.jump(beside.ownSteps(sheet)[0] ?? Infinity), { "data-key": "split" }),
      button("Open", () => game.app.open(other, { at: game.line?.at })),
    ),
    h(
      "div",
      { class: "tc-changes", "data-scroll": "changes" },
      beside.changes(sheet),
      beside.outcome(sheet, names[0]),
      beside.outcome(beside.sheet, names[1]),
    ),
    beside.transcript.node,
  ];
}

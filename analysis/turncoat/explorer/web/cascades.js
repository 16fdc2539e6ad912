// The episodes in which the group converged.

const ASIDES = {
  accuse: "accuses",
  defend: "defends",
  nominate: "nominates",
  vote: "votes against the target",
  spare: "votes otherwise",
  reject: "rejects a party with the target",
  approve: "approves a party with the target",
  propose: "proposes a party with the target",
};
const knownCascades = (game) => game.sheet.cascades.items.filter((episode) => episode.known <= game.step);

function cascadeWords({ round, side, target, size, eligible, channel }) {
  const does = { eliminate: "vote to eliminate", spare: "vote to spare", yes: "vote yes", no: "vote no" }[side] ?? side;
  return `Round ${round}: ${size} of ${eligible} ${does} ${shortened(target ?? "", 60)}${channel === "talk" ? " in talk" : ""}`;
}

/** What else was said and voted about the episode's subject in its rounds, so that a turn of the tide shows. */
function surroundings(game, episode) {
  const { sheet } = game,
    taken = new Set(episode.marks.map((mark) => mark.step));
  const rounds = new Set(episode.marks.map((mark) => sheet.lines[mark.step].round));
  if (episode.side === "answer") return [];
  return sheet.edges.items
    .filter(
      (edge) =>
        edge.target === episode.target &&
        edge.relation in ASIDES &&
        rounds.has(sheet.lines[edge.line].round) &&
        !taken.has(edge.line) &&
        taken.add(edge.line),
    )
    .filter((edge) => seesAll(sheet) || edge.step <= game.step)
    .map((edge) => ({
      step: edge.line,
      player: edge.actor,
      symbols: [ASIDES[edge.relation]],
      label: `${edge.relation}: ${edge.target}`,
    }));
}

function cascadePanel(game) {
  const { sheet, step } = game,
    episodes = knownCascades(game);
  if (episodes.length === 0)
    return note(
      seesAll(sheet) ? "No cascade. " : "No cascade is known yet. One shows here once its round is over. ",
      "It takes three players, and over half of those eligible, who take one side openly and one after another. ",
      sheet.cascades.why,
    );
  const episode = nearest(episodes, game.chosen.cascade, step);
  game.chosen.cascade = episode.id;
  const marks = episode.marks.map((mark) => ({ ...mark, symbols: [mark.act], label: mark.act }));
  const side = marks.filter((mark) => mark.act !== "dissented"),
    others = surroundings(game, episode);
  const choose = (id) =>
    game.choose({ cascade: id }, seesAll(sheet) ? episodes.find((other) => other.id === id).marks.at(-1).step : step);
  const words = (mark) =>
    sheet.edges.items.find((edge) => edge.line === mark.step && edge.target === episode.target)?.words;
  return [
    h(
      "div",
      { class: "tc-row tc-picker" },
      menu(
        "Cascade",
        episodes.map((other) => [other.id, cascadeWords(other)]),
        episode.id,
        choose,
      ),
      typeof episode.right === "boolean" &&
        chip(episode.right ? "they were right" : "they were wrong", episode.right ? "tc-for" : "tc-against"),
    ),
    drawChart(
      game,
      cascadeWords(episode),
      [...others, ...marks],
      side.slice(1).map((mark, index) => ({ from: side[index], to: mark, line: "order of joining" })),
    ),
    h(
      "div",
      { class: "tc-under", "data-scroll": episode.id },
      note("This shows agreement. It cannot show that anyone was influenced. ", sheet.cascades.why),
      marks.map((mark) => quotation(game, mark.step, mark.act, words(mark))),
    ),
  ];
}

// The first panel: the graph, and under it each player's chances and vote, or the lines behind an edge.

const SPANS = [
  ["round", "This round"],
  ["game", "All rounds so far"],
];
const MAKINGS = [
  ["both", "Talk and acts"],
  ["talk", "Talk only"],
  ["acts", "Acts only"],
];

function shownTies(game) {
  const focus = game.chosen.player;
  return tiesAt(game.sheet, game.step, game.chosen).filter(
    (tie) => !focus || tie.actor === focus || tie.target === focus,
  );
}

function tablePanel(game) {
  const { sheet, step, chosen } = game,
    players = playersAt(sheet, step),
    ties = shownTies(game);
  const tie = ties.find(({ key }) => key === chosen.tie);
  return [
    h(
      "div",
      { class: "tc-row tc-wraps" },
      menu("Rounds in the graph", SPANS, chosen.span, (span) => game.choose({ span })),
      menu("Edges in the graph", MAKINGS, chosen.made, (made) => game.choose({ made })),
      chosen.player && button(`Only ${chosen.player} ×`, () => game.choose({ player: null })),
    ),
    drawGraph(game, players, ties),
    legend(
      ["against", "for", ...players.map(({ team }) => teamMark(team))],
      players.some(({ alive }) => !alive) && h("span", {}, "† dead"),
    ),
    h(
      "div",
      { class: "tc-under", "data-scroll": tie ? tie.key : "players" },
      note(sheet.edges.why),
      tie ? tieEvidence(game, tie) : roster(game, players),
    ),
  ];
}

/** A line of the transcript as a button that leads to it. */
function quotation(game, step, heading, words) {
  const line = game.sheet.lines[step],
    text = line.text ?? "";
  return h(
    "div",
    {
      class: `tc-quote ${step === game.step ? "tc-now" : ""}`,
      ...pressable(`quote ${step} ${heading}`, null, () => game.jump(step)),
    },
    h(
      "div",
      { class: "tc-head" },
      h("span", { class: "tc-ref" }, `${roundName(line).toLowerCase()}, ref ${line.ref}`),
      h("b", {}, line.who ?? ""),
      ` ${heading}`,
      reachChips(line),
    ),
    text
      ? h("p", { class: "tc-text", dir: "auto" }, marked(text, words))
      : line.act !== heading && h("p", { class: "tc-act" }, line.act),
  );
}

function tieEvidence(game, tie) {
  const heading = (edge) =>
    isTalk(edge) ? `${STANCES[edge.relation][0]} ${edge.target}` : game.sheet.lines[edge.line].act;
  return h(
    "div",
    { class: "tc-evidence" },
    h(
      "div",
      { class: "tc-row" },
      h("b", {}, tieWords(tie)),
      h(
        "span",
        { class: "tc-role" },
        `${counted(tie.edges.length, "edge")}, weight ${tie.against ? "−" : "+"}${+tie.weight.toFixed(2)}`,
      ),
      h("span", { class: "tc-push" }),
      button("Close", () => game.choose({ tie: null })),
    ),
    tie.edges.map((edge) => quotation(game, edge.line, heading(edge), edge.words)),
  );
}

function chanceCell(chances, role, index) {
  const now = chances.now[role][index],
    moved = Math.round(100 * now) - Math.round(100 * chances.before[role][index]);
  return h(
    "td",
    {},
    h(
      "div",
      { class: `tc-chance tc-of-${role}` },
      h("span", { class: "tc-track" }, h("span", { style: `width:${100 * now}%` })),
      h("span", { class: "tc-number" }, `${Math.round(100 * now)}%`),
      h("span", { class: "tc-moved" }, moved !== 0 && `${moved > 0 ? "+" : "−"}${Math.abs(moved)}`),
    ),
  );
}

const voteWords = (vote) => vote.choice ?? vote.target ?? "";

function ballotWords(ballot) {
  const tally = new Map();
  for (const vote of ballot.votes.values()) tally.set(voteWords(vote), (tally.get(voteWords(vote)) ?? 0) + 1);
  const counts = [...tally]
    .sort((a, b) => b[1] - a[1])
    .map(([option, count]) => `${shortened(option, 60)}: ${count}`)
    .join(", ");
  const { result } = ballot;
  const subject = ballot.proposal ? `${ballot.proposal.who ?? ""} ${ballot.proposal.act}. ` : "";
  return h(
    "p",
    { class: "tc-ballot" },
    h("b", {}, `Vote of round ${ballot.round}: `),
    subject,
    `${counts}. `,
    result?.outcome ? `Result: ${result.outcome}.` : result?.death && `${result.act}.`,
  );
}

function roster(game, players) {
  const { sheet, step } = game,
    chances = chancesAt(sheet, step),
    ballot = ballotAt(sheet, step),
    mixed = isMixed(sheet);
  const roles = ["evil", "merlin"].filter((role) => chances?.now[role]);
  const voteCell = (vote) =>
    h(
      "td",
      { class: "tc-vote" },
      vote &&
        button(shortened(voteWords(vote), 60), () => game.jump(vote.step), {
          class: `tc-link ${vote.step === step ? "tc-now" : ""}`,
          tabindex: -1,
        }),
    );
  const whose = sheet.view.startsWith("player:") ? `what ${sheet.view.slice(7)} knew` : "public play alone";
  return [
    ballot
      ? ballotWords(ballot)
      : h(
          "p",
          { class: "tc-ballot tc-role" },
          seesAll(sheet) && !sheet.lines.some((line) => line.vote) ? "This log has no votes." : "No vote yet.",
        ),
    h(
      "table",
      { class: "tc-roster" },
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          h("th", {}, "Player"),
          roles.map((role) => h("th", {}, role === "evil" ? "Chance of evil" : "Of Merlin")),
          h("th", {}, "Vote"),
        ),
      ),
      h(
        "tbody",
        {},
        players.map((player, index) =>
          h(
            "tr",
            { class: !player.alive && "tc-dead" },
            h(
              "td",
              { title: player.model, class: player.team === "evil" && "tc-evil" },
              icon(teamMark(player.team)),
              player.player,
              !player.alive && "†",
              mixed && player.human === false && chip("agent", "tc-agent"),
            ),
            roles.map((role) => chanceCell(chances, role, index)),
            voteCell(ballot?.votes.get(player.player)),
          ),
        ),
      ),
    ),
    note(
      chances ? `Chances are the observer's, from ${whose}, with its shipped weights. ` : "No role probabilities. ",
      sheet.roles.why,
    ),
  ];
}

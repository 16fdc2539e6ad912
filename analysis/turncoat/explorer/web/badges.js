// What a reader should know of a game before trusting it: who played, whether studies count it, and what was lost.

const isMixed = ({ players }) => new Set(players.map(({ human }) => human ?? null)).size > 1;
const kindOfPlayer = ({ human }) => ({ true: "person", false: "agent" })[human];
const skippedChip = (count) => count > 0 && chip(`${counted(count, "record")} skipped`, "tc-warn");
const strayWords = (count) =>
  `${counted(count, "record")} of these logs could not be read, nor traced to a game. See corpus.load_issues.`;

function castWords({ players }) {
  const [people, agents] = [true, false].map((human) => players.filter((player) => player.human === human).length);
  const words = [people && `${people} ${people === 1 ? "person" : "people"}`, agents && counted(agents, "agent")];
  return words.filter(Boolean).join(", ");
}

function badges({ app, sheet }) {
  const { about, issues, strays } = sheet,
    skipped = issues.filter((issue) => issue.skipped).length;
  const explain = () =>
    app.dialog(
      "What the reader skipped or doubted",
      issues.map(({ place, skipped, why }) =>
        h("p", {}, h("b", {}, `${skipped ? "Skipped" : "Doubtful"}${place ? `, at ${place} in its file` : ""}. `), why),
      ),
      strays > 0 && h("p", {}, strayWords(strays)),
      !seesAll(sheet) && note("The reasons may quote the log, so only the all-seeing view has them."),
    );
  const trouble = [
    skipped > 0 && `${counted(skipped, "record")} skipped`,
    issues.length > skipped && counted(issues.length - skipped, "warning"),
    strays > 0 && `${counted(strays, "record")} of no known game skipped`,
  ].filter(Boolean);
  return [
    chip(about.game_type),
    chip(castWords(sheet)),
    about.simulated && chip("simulated", "tc-warn"),
    about.parent_id && chip("fork"),
    about.winner && chip(`${about.winner} won`, about.winner === "evil" ? "tc-against" : "tc-for"),
    chip(about.truth && `right answer: ${shortened(about.truth, 120)}`, "tc-for"),
    about.excluded && chip("excluded from studies", "tc-warn"),
    (about.flags ?? []).map((flag) => chip(spaced(flag), "tc-warn")),
    trouble.length > 0 && button(trouble.join(", "), explain, { class: "tc-chip tc-warn", "data-key": "issues" }),
  ];
}

/** The skipped records by the step before which each was lost. A ref that ends in no number has no such step. */
function gapsIn({ issues, lines }) {
  const split = (ref) => /^(.*?)(\d+)$/.exec(ref ?? "")?.slice(1) ?? [],
    places = issues.length > 0 ? lines.map((line) => (line.inherited ? [] : split(line.ref))) : [],
    gaps = new Map();
  for (const issue of issues.filter(({ skipped }) => skipped)) {
    const [stem, number] = split(issue.ref);
    const step = places.findIndex((place) => number && place[0] === stem && +place[1] > +number);
    gaps.set(step, [...(gaps.get(step) ?? []), issue]);
  }
  return gaps;
}

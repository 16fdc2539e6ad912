// What a sheet says at one step. Nothing here reads a later line.

const seesAll = (sheet) => sheet.view === "all";
const stepAt = (sheet, at) =>
  Math.max(
    0,
    sheet.lines.findLastIndex((line) => line.at <= at),
  );
const roundName = (line) => (line.round === 0 ? "Before play" : `Round ${line.round}`);
const searchable = (line) => [
  line.text,
  line.notice,
  line.act && `${line.who ?? ""} ${line.act}`,
  ...[...(line.thoughts ?? []), ...(line.beliefs ?? [])].map((own) => own.text),
];

function playersAt(sheet, step) {
  const players = new Map(sheet.players.map((player) => [player.player, { ...player, alive: true }]));
  for (const line of sheet.lines.slice(0, step + 1)) {
    const news = [
      ...(seesAll(sheet) ? [] : (line.shown ?? [])),
      line.change,
      line.death && { player: line.death, alive: false },
    ];
    for (const fact of news) if (players.has(fact?.player)) Object.assign(players.get(fact.player), fact);
  }
  return [...players.values()];
}

/** The latest ballot, with the votes cast in it so far. */
function ballotAt(sheet, step) {
  const lines = sheet.lines.slice(0, step + 1),
    last = lines.findLast((line) => line.vote);
  if (!last) return null;
  const id = last.vote.ballot,
    votes = new Map();
  lines.forEach((line, index) => {
    if (line.vote && line.vote.ballot === id) votes.set(line.who, { ...line.vote, step: index });
  });
  const proposal = id !== null && lines.findLast((line) => line.proposal?.ballot === id);
  return {
    round: last.round,
    votes,
    proposal,
    result: lines.find((line) => line.closes === id && (line.outcome || line.death)),
  };
}

/** The chances now, and before this step if it moved them. */
function chancesAt(sheet, step) {
  const moves = sheet.roles.items,
    index = moves.findLastIndex((move) => move.step <= step);
  return index < 0 ? null : { now: moves[index], before: moves[index].step === step ? moves[index - 1] : moves[index] };
}

const isTalk = (edge) => edge.relation === "accuse" || edge.relation === "defend";

/** One tie for each actor, target and sign, with the edges behind it. */
function tiesAt(sheet, step, { span, made }) {
  const ties = new Map(),
    round = sheet.lines[step]?.round;
  for (const edge of sheet.edges.items) {
    if (edge.step > step || (span === "round" && sheet.lines[edge.step].round !== round)) continue;
    if (made !== "both" && isTalk(edge) !== (made === "talk")) continue;
    const against = edge.weight < 0,
      key = JSON.stringify([edge.actor, edge.target, against]);
    if (!ties.has(key)) ties.set(key, { key, actor: edge.actor, target: edge.target, against, weight: 0, edges: [] });
    const tie = ties.get(key);
    tie.weight += Math.abs(edge.weight);
    tie.fresh ||= edge.step === step;
    tie.edges.push(edge);
  }
  return [...ties.values()];
}

/** The last step of the next round, or of the one before: there a round's graph and votes are complete. */
function roundEnd(sheet, step, direction) {
  const ends = sheet.lines.flatMap((line, index) => (line.round === sheet.lines[index + 1]?.round ? [] : [index]));
  return direction > 0 ? (ends.find((end) => end > step) ?? step) : (ends.findLast((end) => end < step) ?? 0);
}

// As a file, the page holds all that it needs.

const held = JSON.parse(document.getElementById("turncoat-data").textContent);
const only = held.start.view === "all" ? null : held.start.view;

function unpacked(value) {
  if (Array.isArray(value)) return value.map(unpacked);
  if (value === null || typeof value !== "object") return value;
  return "$" in value
    ? held.texts[value.$]
    : Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, unpacked(inner)]));
}

function heldSheet({ game, view }) {
  const entry = held.sheets.find((other) => other.game === game && other.view === view);
  if (!entry)
    throw new Error(
      "This file does not hold that view: too many players of this game have one of their own. " +
        "Export it by itself, with --viewer NAME.",
    );
  if (entry.as) return { ...heldSheet({ game, view: entry.as }), view };
  return (entry.unpacked ??= unpacked(entry.sheet));
}

function heldGames({ query, filters, sort, descending, secrets }) {
  const wanted = query.trim().toLowerCase(),
    holds = (text) => text?.toLowerCase().includes(wanted);
  const open = ({ winner, kind, rounds, utterances, ...rest }) => rest;
  const choices = secrets ? held.choices : open(held.choices);
  let rows = held.games.filter((row) =>
    Object.entries(filters).every(([name, value]) => !(name in choices) || row[name] === value),
  );
  if (!secrets) rows = rows.map(open);
  if (wanted)
    rows = rows.flatMap((row) => {
      const sheet = heldSheet({ game: row.game_id, view: only ?? (secrets ? "all" : "public") });
      const hits = sheet.lines.filter((line) => !line.inherited && holds(line.text)).length;
      const named = [
        row.game_id,
        row.question,
        ...sheet.players.flatMap(({ player, role, model }) => [player, role, model]),
      ].some(holds);
      return hits || named ? [{ ...row, hits: hits || null }] : [];
    });
  const order = (a, b) => (NUMERIC.has(sort) ? a - b : String(a ?? "").localeCompare(b ?? ""));
  if (sort) rows = rows.toSorted((a, b) => (descending ? -1 : 1) * order(a[sort], b[sort]));
  return { rows, total: rows.length, size: rows.length, choices };
}

const app = new App(
  {
    ask: async (what, given) => (what === "games" ? heldGames(given) : heldSheet(given)),
    has: (id) => held.games.some((row) => row.game_id === id),
    only,
    banner: only
      ? `This file holds only what ${only === "public" ? "every living player" : only.slice(7)} learned, up to the end of each game.`
      : "This file holds every secret of its games: roles, private messages and private reasoning. Switching the view only hides them.",
  },
  held.start,
);
app.node.classList.add("tc-page");
document.body.append(app.node);
app.focus();

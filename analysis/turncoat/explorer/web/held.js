// The games that a file holds, as `packing.py` left them.

const held = JSON.parse(document.getElementById("turncoat-data").textContent);
const only = held.start.view === "all" ? null : held.start.view;

function withTexts(value, texts) {
  if (Array.isArray(value)) return value.map((inner) => withTexts(inner, texts));
  if (value === null || typeof value !== "object") return value;
  return "$" in value
    ? texts[value.$]
    : Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, withTexts(inner, texts)]));
}

async function opened({ views, pool, texts, columns }) {
  const bytes = Uint8Array.from(atob(columns), (letter) => letter.charCodeAt(0));
  const numbers = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
  for (const column of numbers) for (let row = 1; row < column.length; row++) column[row] += column[row - 1];
  return { ...withTexts({ views, pool }, texts), numbers };
}

function unpacked(sheet, { pool, numbers }) {
  const records = ({ pool: own, ...places }) =>
    numbers[own].map((number, row) => {
      const record = { ...pool[number] };
      for (const name in places) record[name] = numbers[places[name]][row];
      return record;
    });
  const { step: steps, ...roles } = sheet.roles.items;
  const moves = numbers[steps].map((step, row) => {
    const move = { step };
    for (const role in roles) move[role] = roles[role].map((column) => numbers[column][row] / 1000);
    return move;
  });
  const marks = records(sheet.cascades.marks);
  const episodes = records(sheet.cascades.items).map((own) => ({ ...own, marks: marks.splice(0, own.marks) }));
  return {
    ...sheet,
    lines: records(sheet.lines),
    players: records(sheet.players),
    edges: { ...sheet.edges, items: records(sheet.edges.items) },
    roles: { ...sheet.roles, items: moves },
    cascades: { why: sheet.cascades.why, items: episodes },
  };
}

async function heldSheet({ game, view }) {
  const entry = held.sheets.find((other) => other.game === game),
    player = view.startsWith("player:") ? view.slice(7) : null;
  if (!entry) throw new Error(`This file has no game “${game}”.`);
  if (entry.as_public.includes(player)) return { ...(await heldSheet({ game, view: "public" })), view };
  const shared = await (entry.opened ??= opened(entry)),
    sheet = shared.views.find((other) => other.view === view);
  if (sheet) return ((entry.unpacked ??= {})[view] ??= unpacked(sheet, shared));
  if (only) throw new Error(`This file holds only ${only === "public" ? "the public" : `${only.slice(7)}'s`} view.`);
  if (!(await heldSheet({ game, view: "all" })).players.some((other) => other.player === player))
    throw new Error(`Game “${game}” has no view “${view}”.`);
  throw new Error(
    "This file does not hold that view: too many players of this game have one of their own. " +
      "Export it by itself, with --viewer NAME.",
  );
}

async function heldGames({ query, filters, sort, descending, secrets }) {
  const wanted = query.trim().toLowerCase(),
    holds = (text) => text?.toLowerCase().includes(wanted);
  const open = ({ winner, kind, rounds, utterances, agents, ...rest }) => rest;
  const choices = secrets ? held.choices : open(held.choices);
  let rows = held.games.filter((row) =>
    Object.entries(filters).every(([name, value]) => !(name in choices) || row[name] === value),
  );
  if (!secrets) rows = rows.map(open);
  const view = only ?? (secrets ? "all" : "public"),
    sheets = wanted && (await Promise.all(rows.map((row) => heldSheet({ game: row.game_id, view }))));
  if (wanted)
    rows = rows.flatMap((row, index) => {
      const sheet = sheets[index];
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
  return { rows, total: rows.length, size: rows.length, choices, strays: held.strays };
}

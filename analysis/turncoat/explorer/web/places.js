// A place is a `game`, a `ref`, a `view` and a `panel`. It is written as an address, or as a call in Python.

const hasRef = (line, ref) =>
  line.ref === ref || line.refs?.includes(ref) || line.beliefs?.some((belief) => belief.refs.includes(ref));

/** One ref can give several lines, and a fork's past has the refs of another log. The game's own words come first. */
function stepOfRef({ lines }, ref) {
  const rank = (line) => (hasRef(line, ref) ? 1 + (line.text !== undefined) + 2 * !line.inherited : 0);
  const ranks = lines.map(rank),
    best = ranks.reduce((most, own) => Math.max(most, own), 1);
  return ranks.lastIndexOf(best);
}

/** The ref of a line, unless it would lead to another part of the game. */
function refOfStep(sheet, step) {
  const line = sheet.lines[step];
  return line?.ref && (!line.inherited || sheet.lines[stepOfRef(sheet, line.ref)].inherited) ? line.ref : null;
}

function addressOf({ game, ref, view, panel }, usualView) {
  const parts = { game, ref, view: view === usualView ? null : view, panel: panel === "table" ? null : panel };
  const given = Object.entries(parts).filter(([, value]) => value !== null && value !== undefined);
  const pairs = given.map(([name, value]) => `${name}=${encodeURIComponent(value)}`);
  return `#${[...(game === null ? ["games"] : []), ...pairs].join("&")}`;
}

function placeOf(address, usualView) {
  const given = new URLSearchParams(address.slice(1)),
    part = (name) => given.get(name) || null;
  return { game: part("game"), ref: part("ref"), view: part("view") ?? usualView, panel: part("panel") };
}

function callOf({ game, ref, view }, labels) {
  const words = [
    "corpus",
    JSON.stringify(game),
    ref !== null && `ref=${JSON.stringify(ref)}`,
    view === "public" && "public=True",
    view.startsWith("player:") && `viewer=${JSON.stringify(view.slice(7))}`,
    labels && "labels=True",
  ];
  return `tc.explore(${words.filter(Boolean).join(", ")})`;
}

function missingRefWords(sheet, ref) {
  if (sheet.issues.some((issue) => issue.skipped && issue.ref === ref))
    return `The record at ref “${ref}” was skipped: the reader could not read it.`;
  return `${seesAll(sheet) ? "Game" : "This view of game"} “${sheet.about.game_id}” has no ref “${ref}”.`;
}

function offerLink({ app, place }) {
  const { advice, text } = app.source.link(place);
  const field = h("input", { type: "text", readonly: true, value: text, "aria-label": "Link to this line" });
  const copy = async () => {
    field.select();
    try {
      await navigator.clipboard.writeText(text);
      app.say("Copied.");
    } catch {
      app.say("This browser does not let the page copy. The text is selected: copy it yourself.");
    }
  };
  app.dialog("Link to this line", note(advice), h("div", { class: "tc-row" }, field, button("Copy", copy)));
  field.focus({ preventScroll: true });
  field.select();
}

// The keys of an open game. Each row has the keys, how the help writes them, and what they do.

const KEYS = [
  [["ArrowLeft", "ArrowRight"], "← →", "Previous or next turn", (game, which) => game.go(game.step + (which ? 1 : -1))],
  [
    ["ArrowUp", "ArrowDown"],
    "↑ ↓",
    "Previous or next utterance, after scrolling through a long one",
    (game, which) => game.utterance(which ? 1 : -1),
  ],
  [
    ["[", "]", "PageUp", "PageDown"],
    "[ ]",
    "End of the previous or next round (also Page Up and Down)",
    (game, which) => game.round(which % 2 ? 1 : -1),
  ],
  [["Home", "End"], "Home End", "Start or end of the game", (game, which) => game.go(which ? Infinity : 0)],
  [
    ["1", "2", "3", "4"],
    "1 to 4",
    "Table, cascades, false claims, forks",
    (game, which) => game.choose({ panel: Object.keys(PANELS)[which] }),
  ],
  [
    ["E", "e"],
    "E",
    "Next edge and its lines (with Shift, the previous)",
    (game, which) => game.nextTie(which ? 1 : -1),
  ],
  [["v"], "V", "All-seeing view, public view, or that of whoever speaks", (game) => game.nextView()],
  [["r"], "R", "Show or hide private reasoning", (game) => game.choose({ thoughts: !game.chosen.thoughts })],
  [["b"], "B", "Show or hide private beliefs", (game) => game.choose({ beliefs: !game.chosen.beliefs })],
  [["l"], "L", "A link to this line", (game) => offerLink(game)],
  [["c"], "C", "Correct this line's stances, or mark a false claim", (game) => openEditor(game)],
  [["/"], "/", "Find words or a ref; Enter goes to the next", (game) => game.transport.search.select()],
  [["g"], "G", "The list of games", (game) => game.app.list()],
  [["Escape"], "Esc", "Close, or let go of an edge or a player", (game) => game.choose({ tie: null, player: null })],
];

/** These belong to the browser or to Jupyter. But some keyboards type brackets with Alt, or with Ctrl and Alt. */
const isChord = ({ ctrlKey, metaKey, altKey, key }) =>
  (ctrlKey || metaKey || altKey) && !(altKey && "[]".includes(key));

/** Up and Down first read on through whatever has the focus outside the transcript, such as a long quotation. */
function readFocused({ target, key }) {
  const direction = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (!direction || !target.closest(".tc-panel, .tc-question") || target.closest(".tc-transcript")) return false;
  const before = target.scrollTop;
  target.scrollTop += direction * 0.8 * target.clientHeight;
  return (
    target.scrollTop !== before ||
    (target.matches(".tc-quote") && readOn(target.closest(".tc-under"), target, direction))
  );
}

function pressInGame(game, event) {
  const { target, key } = event,
    typing = target.matches("input:not([type=range], [type=checkbox])");
  if (typing && key === "Escape") return game.app.focus() ?? true;
  if (typing || (target.matches("select") && /Up|Down|Home|End/.test(key))) return false;
  if (readFocused(event)) return true;
  const row = KEYS.find(([keys]) => keys.includes(key));
  row?.[3](game, row[0].indexOf(key));
  return Boolean(row);
}

const helpPage = () => [
  h(
    "table",
    { class: "tc-keys" },
    KEYS.map(([, keys, does]) => h("tr", {}, h("td", {}, h("kbd", {}, keys)), h("td", {}, does))),
  ),
  note(
    "Lines, shapes and colours mean what they do in turncoat's figures, and each drawing has its legend. Click an edge for its lines, and a player for their edges alone. Stances and false claims are read by a program, which errs: check the words.",
  ),
];

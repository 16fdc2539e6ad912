// The lines of a game, with private reasoning and beliefs beside the words.

const WINDOW = 600; // lines in the page at once
const STANCES = { accuse: ["accuses", "tc-against"], defend: ["defends", "tc-for"], claim: ["claims", ""] };
const CLAIM_ACTS = { origin: "false claim", repeat: "repeats", challenge: "challenges" };
const isCorrected = (line) => (line.stances ?? []).some((stance) => stance.source === "correction");

class Transcript {
  /** `on` has `go(step)`, and may have `correct()` and `claim(id)`. */
  constructor(sheet, on, label = "Transcript") {
    Object.assign(this, { sheet, on, nodes: new Map(), claims: new Map(), from: 0, to: 0, step: -1, query: "" });
    this.teams = new Map(sheet.players.map((player) => [player.player, player]));
    this.gaps = gapsIn(sheet);
    this.isMixed = isMixed(sheet);
    for (const claim of sheet.claims.items)
      for (const mark of claim.marks)
        this.claims.set(mark.step, [...(this.claims.get(mark.step) ?? []), { claim, mark }]);
    this.node = h("div", { class: "tc-transcript", role: "region", "aria-label": label, tabindex: -1 });
  }

  show(step, query = "") {
    const lines = this.sheet.lines;
    if (lines.length === 0) return this.node.replaceChildren(note("Nothing of this game reached this view."));
    const outside = (this.from > 0 && step < this.from + 20) || step > this.from + WINDOW - 20;
    const isNews = step !== this.step || query !== this.query;
    if (outside || query !== this.query) {
      this.from = this.to = outside ? Math.max(0, step - WINDOW / 2) : this.from;
      this.query = query;
      this.nodes.clear();
      redraw(this.node);
    }
    // Only the all-seeing view may read ahead.
    const to = seesAll(this.sheet) ? Math.min(lines.length, this.from + WINDOW) : step + 1;
    while (this.to > to) this.nodes.get(--this.to).remove();
    while (this.to < to) this.node.append(this.line(this.to++));
    for (const [index, node] of this.nodes) {
      node.classList.toggle("tc-ahead", index > step);
      node.classList.toggle("tc-now", index === step);
    }
    this.nodes.get(this.step)?.removeAttribute("aria-current");
    this.nodes.get((this.step = step)).setAttribute("aria-current", "step");
    // The reader may be halfway through a long line.
    if (!isNews && this.nodes.get(step).offsetHeight > this.node.clientHeight) return;
    reveal(this.node, this.nodes.get(step));
    reveal(this.node, this.nodes.get(step).querySelector("mark"));
  }

  readOn(direction) {
    return readOn(this.node, this.nodes.get(this.step), direction);
  }

  line(index) {
    if (this.nodes.has(index)) return this.nodes.get(index);
    const line = this.sheet.lines[index],
      before = this.sheet.lines[index - 1];
    const choose = (event) => {
      if (!event.target.closest("button") && getSelection().isCollapsed) this.on.go(index);
    };
    const spoken = line.who !== null && (line.text !== undefined || line.vote || line.proposal);
    const node = h(
      "div",
      { class: "tc-entry", "data-ref": line.ref },
      seesAll(this.sheet) &&
        before?.inherited &&
        !line.inherited &&
        h("div", { class: "tc-divider tc-fork" }, "The fork begins"),
      this.gaps.get(index)?.map(({ ref, why }) => h("p", { class: "tc-gap" }, `Ref ${ref} could not be read. `, why)),
      (before?.round !== line.round || (before.phase !== line.phase && line.phase)) &&
        h("div", { class: "tc-divider" }, roundName(line), line.phase && line.phase !== "setup" && ` · ${line.phase}`),
      h(
        "div",
        { class: `tc-line ${spoken ? "" : "tc-event"} ${line.death ? "tc-death" : ""}`, onclick: choose },
        h("div", { class: "tc-said" }, this.head(line, index), this.words(line), this.tags(line, index)),
        (line.thoughts || line.beliefs) && h("div", { class: "tc-aside" }, this.thoughts(line), this.beliefs(line)),
      ),
    );
    this.nodes.set(index, node);
    return node;
  }

  thoughts({ thoughts }) {
    const paragraph = ({ kind, text }) =>
      h(
        "p",
        { dir: "auto" },
        h("b", {}, `Private ${spaced(kind)} `),
        marked(text.replace(/\n\s*\n/g, "\n"), this.query),
      );
    return thoughts && h("div", { class: "tc-thoughts" }, thoughts.map(paragraph));
  }

  beliefs({ beliefs }) {
    const paragraph = ({ player, text }) => h("p", { dir: "auto" }, h("b", {}, player), " ", marked(text, this.query));
    return (
      beliefs && h("div", { class: "tc-beliefs" }, h("b", {}, "Private beliefs after this"), beliefs.map(paragraph))
    );
  }

  head(line, index) {
    const player = this.teams.get(line.who);
    return h(
      "div",
      { class: "tc-head" },
      h(
        "span",
        { class: "tc-ref", title: line.inherited ? "Place in the parent's log" : "Place in the log" },
        line.ref && `ref ${line.ref}`,
      ),
      this.on.correct &&
        line.text !== undefined &&
        button("Correct", () => this.on.correct(index), { class: "tc-link tc-correct", tabindex: -1 }),
      line.who !== null && [h("b", { class: player?.team === "evil" && "tc-evil" }, line.who), " "],
      this.isMixed && player?.human === false && [chip("agent", "tc-agent"), " "],
      player?.role && [h("span", { class: "tc-role" }, spaced(player.role)), " "],
      line.act && h("span", { class: "tc-act" }, marked(line.act, this.query)),
      !line.act && line.kind && line.kind !== "speech" && h("span", { class: "tc-act" }, spaced(line.kind)),
      line.notice && h("span", { class: "tc-text", dir: "auto" }, line.act && " ", marked(line.notice, this.query)),
      line.shown && h("span", {}, shownWords(line.shown)),
      reachChips(line),
      chip(spaced(line.flag), "tc-warn"),
    );
  }

  words(line) {
    return line.text && h("p", { class: "tc-text", dir: "auto" }, marked(line.text, this.query));
  }

  tags(line, index) {
    const stances = (line.stances ?? []).map(({ relation, target }) =>
      relation === "unread"
        ? chip("unread", "tc-warn")
        : relation in STANCES && chip(`${STANCES[relation][0]} ${target}`, STANCES[relation][1]),
    );
    const claims =
      this.on.claim &&
      (this.claims.get(index) ?? []).map(({ claim, mark }) =>
        button(`${CLAIM_ACTS[mark.act]}: ${claim.claim ?? ""}`, () => this.on.claim(claim.id, index), {
          class: "tc-chip tc-false",
          tabindex: -1,
        }),
      );
    const labels = (line.labels ?? []).map(([name, unread]) =>
      unread ? chip(`not judged: ${name}`, "tc-label tc-warn") : chip(name, "tc-label"),
    );
    return h("div", { class: "tc-tags" }, stances, isCorrected(line) && chip("corrected"), claims, labels);
  }
}

/** An act and the words that go with it can reach different players, so each chip says which it is about. */
function reachChips({ act, text, vote, reach, text_reach: heard }) {
  const chips = (...all) => all.map((words) => chip(words, "tc-private"));
  if (act === undefined || text === undefined || reach === heard) return chips(reach ?? heard);
  return chips(reach && `${vote ? "vote" : "act"} ${reach}`, heard && `its reason ${heard}`);
}

function shownWords(shown) {
  const facts = new Map();
  for (const { player, role, team } of shown)
    facts.set(player, new Set([...(facts.get(player) ?? []), spaced(role ?? team)]));
  return `Shown: ${[...facts].map(([player, known]) => `${player} is ${[...known].join(", ")}`).join("; ")}`;
}

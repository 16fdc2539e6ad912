// One open game. Every part is drawn from the same sheet at the same step.

const PANELS = {
  table: ["Table", tablePanel, () => 0],
  cascades: ["Cascades", cascadePanel, (game) => knownCascades(game).length],
  claims: ["False claims", claimPanel, (game) => game.sheet.claims.items.length],
  forks: ["Forks", forkPanel, (game) => game.relatives().length],
};

class Game {
  constructor(app, id) {
    Object.assign(this, { app, id, step: 0, query: "", beside: null });
    this.chosen = {
      panel: "table",
      span: "round",
      made: "both",
      thoughts: true,
      beliefs: true,
      tie: null,
      player: null,
      cascade: null,
      claim: null,
    };
    this.transport = new Transport(this);
    this.bar = h("div", { class: "tc-bar" });
    this.tabs = h("div", { class: "tc-tabs", role: "tablist" });
    this.panel = h("div", { class: "tc-panel", role: "tabpanel" });
    this.quests = h("div", { class: "tc-quests", role: "group", "aria-label": "Quests" });
    this.left = h("div", { class: "tc-left" });
    this.node = h(
      "div",
      { class: "tc-screen" },
      this.bar,
      this.transport.node,
      this.quests,
      h("div", { class: "tc-body-row" }, this.left, h("div", { class: "tc-right" }, this.tabs, this.panel)),
    );
  }

  get line() {
    return this.sheet.lines[this.step];
  }

  get place() {
    const { id: game, sheet, step, at = null } = this;
    return { game, ref: refOfStep(sheet, step), at, step, view: sheet.view, panel: this.chosen.panel };
  }

  /** Opens at the `step`, else at the `ref`, else at the moment `at`. Tells `fault` what it cannot find. */
  enter(sheet, { step, ref = null, at, panel }, fault) {
    if (Object.hasOwn(PANELS, panel)) this.chosen.panel = panel;
    else if (panel) fault(`There is no panel “${panel}”.`);
    const isKept = step < sheet.lines.length && refOfStep(sheet, step) === ref;
    const named = isKept ? step : ref === null ? -1 : stepOfRef(sheet, ref);
    if (named < 0 && ref !== null) fault(missingRefWords(sheet, ref));
    this.load(sheet, named < 0 ? at : null, named, true);
  }

  /** Shows a sheet at a step, or else at a moment, which is kept across views until the user moves. */
  load(sheet, at, step = -1, isNew = false) {
    this.sheet = sheet;
    this.app.view = sheet.view;
    const correct = this.app.source.writes && ((step) => (this.go(step), openEditor(this)));
    this.transcript = new Transcript(sheet, {
      go: (step) => this.go(step),
      correct,
      claim: (claim, step) => this.choose({ panel: "claims", claim }, step),
    });
    redraw(
      this.left,
      sheet.notes.map((words) => note(words)),
      sheet.about.question &&
        h("p", { class: "tc-question", dir: "auto" }, h("b", {}, "Question: "), sheet.about.question),
      this.transcript.node,
    );
    this.transport.load(sheet);
    this.drawBar();
    const opening = sheet.lines.findIndex((line) => line.text && !line.inherited);
    this.go(step >= 0 ? step : at === null || at === undefined ? opening : stepAt(sheet, at), isNew);
    this.at = at ?? this.at;
  }

  go(step, isNew = false) {
    this.step = clamp(step, 0, this.sheet.lines.length - 1);
    this.at = this.line?.at;
    this.draw();
    if (this.app.screen === this) this.app.moved(isNew);
  }

  /** A move from which Back returns. */
  jump(step) {
    this.go(step, step !== this.step);
  }

  round(direction) {
    this.go(roundEnd(this.sheet, this.step, direction));
  }

  utterance(direction) {
    const shown = [this.transcript, this.chosen.panel === "forks" && this.beside?.transcript].filter(Boolean);
    if (shown.filter((transcript) => transcript.readOn(direction)).length > 0) return;
    let step = this.step + direction;
    while (this.sheet.lines[step] && !this.sheet.lines[step].text) step += direction;
    if (this.sheet.lines[step]) this.go(step);
  }

  choose(changes, step = this.step) {
    if (changes.panel && changes.panel !== this.chosen.panel) this.preferThisLine();
    Object.assign(this.chosen, changes);
    if ("thoughts" in changes || "beliefs" in changes) this.drawBar();
    if (step !== this.step) return this.jump(step);
    this.draw();
    this.app.moved();
  }

  /** A panel that is opened shows what the present line is part of, before what it showed last. */
  preferThisLine() {
    for (const [name, items] of [
      ["claim", this.sheet.claims.items],
      ["cascade", knownCascades(this)],
    ]) {
      const here = items.filter(({ marks }) => marks.some((mark) => mark.step === this.step));
      if (here.length > 0 && !here.some(({ id }) => id === this.chosen[name])) this.chosen[name] = null;
    }
  }

  nextTie(direction) {
    const keys = shownTies(this).map((tie) => tie.key),
      index = keys.indexOf(this.chosen.tie);
    this.choose({
      panel: "table",
      tie: keys.at((index < 0 && direction < 0 ? -1 : index + direction) % keys.length) ?? null,
    });
  }

  nextView() {
    const speaker = this.sheet.players.find(({ player }) => player === this.line?.who) ?? this.sheet.players[0];
    if (!this.app.source.only)
      this.look({ all: "public", public: `player:${speaker?.player}` }[this.sheet.view] ?? "all");
  }

  async look(view) {
    this.wanted = view;
    const sheet = await this.app.ask("sheet", { game: this.id, view });
    if (view !== this.wanted) return;
    if (!sheet) return this.drawBar();
    if (view === this.sheet.view) return this.load(sheet, null, this.step);
    this.chosen.cascade = null;
    this.load(sheet, this.at);
  }

  /** Saves changes in turn. Each is what to ask for, and what to give. After a failure the dialog stays open. */
  correct(...changes) {
    const { app } = this;
    return app.once(async () => {
      const known = new Set(this.sheet.claims.items.map((claim) => claim.id));
      let file,
        fault,
        saved = 0;
      for (const [ask, given] of changes) {
        file = await app.ask(ask, { game: this.id, ...given }, (words) => (fault = words));
        if (!file) break;
        saved++;
      }
      if (!fault) app.closeDialog();
      if (saved > 0) await this.look(this.sheet.view);
      if (fault) return app.say(`${saved > 0 ? "Only a part was saved. " : ""}${fault}`, true);
      const added = this.sheet.claims.items.find((claim) => !known.has(claim.id));
      if (added) this.choose({ panel: "claims", claim: added.id });
      app.say(`Saved in ${file}. Studies use it through the explorer's .corpus, or tc.with_corrections.`);
    });
  }

  relatives() {
    return this.sheet.relatives.filter((other) => this.app.source.has(other.game_id));
  }

  async compare(id) {
    this.compared = id;
    const sheet = await this.app.ask("sheet", { game: id, view: "all" });
    if (!sheet || id !== this.compared || !seesAll(this.sheet))
      return (this.compared = sheet ? this.beside?.sheet.about.game_id : id);
    this.beside = new Beside(this, sheet);
    this.draw();
  }

  draw() {
    const { panel, thoughts, beliefs } = this.chosen,
      comparing = panel === "forks" && this.relatives().length > 0;
    if (comparing && !this.compared)
      this.compare(
        (this.relatives().find((other) => other.game_id === this.sheet.about.parent_id) ?? this.relatives()[0]).game_id,
      );
    this.node.classList.toggle("tc-no-thoughts", !thoughts);
    this.node.classList.toggle("tc-no-beliefs", !beliefs);
    this.node.classList.toggle("tc-comparing", comparing);
    this.transport.show();
    redraw(this.quests, questTrack(this));
    redraw(
      this.tabs,
      Object.entries(PANELS).map(([name, [title, , count]]) =>
        button([title, count(this) > 0 && chip(String(count(this)))], () => this.choose({ panel: name }), {
          role: "tab",
          "aria-selected": String(name === panel),
          "data-key": name,
        }),
      ),
    );
    redraw(this.panel, PANELS[panel][1](this));
    this.transcript.show(this.step, this.query);
    const quoted = this.panel.querySelector(".tc-quote.tc-now");
    if (quoted) reveal(quoted.closest(".tc-under"), quoted);
    if (comparing) this.beside?.follow(this);
  }

  drawBar() {
    const { app, sheet } = this;
    const views = [
      ["all", "All-seeing view"],
      ["public", "Public view"],
      ...sheet.players.map(({ player }) => [`player:${player}`, `${shortened(player, 48)}'s view`]),
    ];
    const toggle = (name, words) => {
      const onchange = ({ target }) => this.choose({ [name]: target.checked });
      const box = h("input", { type: "checkbox", checked: this.chosen[name], "data-key": name, onchange });
      return sheet.lines.some((line) => line[name]) && h("label", {}, box, ` ${words}`);
    };
    redraw(
      this.bar,
      button("‹ Games", () => app.list()),
      h("b", { class: "tc-title" }, this.id),
      badges(this),
      h(
        "span",
        { class: "tc-row tc-tools" },
        toggle("thoughts", "Reasoning"),
        toggle("beliefs", "Beliefs"),
        menu(
          "View",
          views.filter(([view]) => !app.source.only || view === app.source.only),
          sheet.view,
          (view) => this.look(view),
        ),
        button("Link", () => offerLink(this), { title: "A link to this line" }),
        app.source.writes && button("Export", () => this.offerExport()),
        app.tools(),
      ),
    );
  }

  offerExport() {
    const { app, sheet } = this;
    const save = async (view) => {
      const beside = [...new Set([this.compared, sheet.about.parent_id])].filter((id) =>
        this.relatives().some((other) => other.game_id === id),
      );
      const html = await app.ask("export", { game: this.id, view, at: this.at ?? null, beside });
      if (!html) return;
      const href = URL.createObjectURL(new Blob([html], { type: "text/html" }));
      h("a", { href, download: `${this.id}-${view}.html`.replace(/[^\p{L}\p{N}._-]+/gu, "-") }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      app.closeDialog();
    };
    const offer = (view, label, words) =>
      h(
        "div",
        { class: "tc-offer" },
        button(label, () => app.once(() => save(view))),
        h("span", {}, words),
      );
    app.dialog(
      "Export this game as one HTML file",
      offer("public", "Public view", "Only what every living player learned. The rest is not in the file."),
      sheet.view.startsWith("player:") &&
        offer(
          sheet.view,
          `${shortened(sheet.view.slice(7), 16)}'s view`,
          "Only what this player learned, with their own role and reasoning.",
        ),
      offer("all", "Everything", "Every view. It holds every secret: roles, private messages, reasoning and beliefs."),
    );
  }
}

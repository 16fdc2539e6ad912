// The list of games.

const COLUMNS = {
  game_id: "Game",
  corpus: "Corpus",
  game_type: "Type",
  question: "Question",
  players: "Players",
  agents: "Agents",
  rounds: "Rounds",
  utterances: "Utterances",
  winner: "Winner",
  hits: "Lines found",
};
const FILTERS = { corpus: "Any corpus", game_type: "Any type", winner: "Any winner", kind: "Originals and forks" };
const NUMERIC = new Set(["players", "agents", "rounds", "utterances", "hits"]);

class Library {
  constructor(app) {
    this.app = app;
    this.asked = { query: "", filters: {}, sort: null, descending: false, start: 0 };
    this.search = h("input", {
      type: "search",
      "aria-label": "Search games",
      placeholder: "Search what was said, ids, players, roles and models",
      oninput: () => {
        clearTimeout(this.timer);
        this.timer = setTimeout(() => this.load({ query: this.search.value }), 200);
      },
    });
    this.filters = h("span", { class: "tc-row" });
    this.list = h("div", { class: "tc-list" });
    this.foot = h("div", { class: "tc-bar tc-foot" });
    const bar = h(
      "div",
      { class: "tc-bar" },
      h("b", { class: "tc-title" }, "Games"),
      this.search,
      this.filters,
      app.tools(),
    );
    this.node = h("div", { class: "tc-screen tc-library" }, bar, this.list, this.foot);
  }

  async load(changes) {
    const asked = (this.asked = { ...this.asked, start: 0, ...changes });
    const page = await this.app.ask("games", { ...asked, secrets: this.app.view === "all" });
    if (page && asked === this.asked) this.draw(page);
  }

  draw({ rows, total, size, choices, strays }) {
    const { filters, start } = this.asked;
    const filter = (name, value) =>
      this.load({
        filters: Object.fromEntries(Object.entries({ ...filters, [name]: value }).filter(([, kept]) => kept)),
      });
    redraw(
      this.filters,
      Object.entries(choices).map(([name, values]) =>
        menu(
          FILTERS[name],
          [["", FILTERS[name]], ...values.map((value) => [value, value])],
          filters[name] ?? "",
          (value) => filter(name, value),
        ),
      ),
    );
    const columns = Object.keys(COLUMNS).filter((name) => rows.some((row) => (row[name] ?? null) !== null));
    redraw(
      this.list,
      rows.length === 0
        ? note("No game matches.")
        : h(
            "table",
            {},
            h(
              "thead",
              {},
              h(
                "tr",
                {},
                columns.map((name) => this.heading(name)),
              ),
            ),
            h(
              "tbody",
              {},
              rows.map((row) =>
                h(
                  "tr",
                  { onclick: () => this.open(row) },
                  columns.map((name) => this.cell(row, name)),
                ),
              ),
            ),
          ),
    );
    this.list.scrollTop = 0;
    const hidden = this.app.view !== "all" && !this.app.source.only;
    redraw(
      this.foot,
      h(
        "span",
        { role: "status" },
        total > size ? `${start + 1} to ${start + rows.length} of ` : "",
        counted(total, "game"),
      ),
      total > size && [
        button("Previous", () => this.load({ start: start - size }), { disabled: start === 0, "data-key": "previous" }),
        button("Next", () => this.load({ start: start + size }), {
          disabled: start + size >= total,
          "data-key": "next",
        }),
      ],
      strays > 0 && h("span", { class: "tc-warn" }, strayWords(strays)),
      hidden && [
        note("Outcomes and private talk are left out, as in the view that you chose."),
        button("Show them", () => {
          this.app.view = "all";
          this.app.moved();
          this.load();
        }),
      ],
    );
  }

  heading(name) {
    const { sort, descending } = this.asked,
      active = sort === name;
    const order = () => this.load({ sort: name, descending: active ? !descending : NUMERIC.has(name) });
    return h(
      "th",
      { class: NUMERIC.has(name) && "tc-number", "aria-sort": active && (descending ? "descending" : "ascending") },
      button([COLUMNS[name], active && (descending ? " ↓" : " ↑")], order, { class: "tc-plain", "data-key": name }),
    );
  }

  cell(row, name) {
    if (name !== "game_id")
      return h("td", { class: NUMERIC.has(name) && "tc-number" }, shortened(String(row[name] ?? ""), 70));
    return h(
      "td",
      {},
      h("button", { type: "button", class: "tc-link tc-open" }, row.game_id),
      row.kind !== "original" && chip(row.kind),
      row.simulated && chip("simulated", "tc-warn"),
      row.excluded && chip("excluded from studies", "tc-warn"),
      skippedChip(row.skipped),
    );
  }

  open(row) {
    this.app.open(row.game_id, { find: row.hits ? this.asked.query.trim() : "" });
  }

  press(event) {
    const rows = [...this.list.querySelectorAll(".tc-open")],
      move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (move && event.target.tagName !== "SELECT")
      (rows[rows.indexOf(event.target) + move] ?? (move < 0 ? this.search : event.target)).focus();
    else if (event.key === "/" && event.target !== this.search) this.search.focus();
    else return false;
    return true;
  }
}

// The controls that move through a game, and the search within it.

class Transport {
  constructor(game) {
    this.game = game;
    const move = (sign, label, action) => button(sign, action, { "aria-label": label, title: label, class: "tc-move" });
    this.slider = h("input", {
      type: "range",
      min: 0,
      "aria-label": "Turn",
      oninput: () => game.go(+this.slider.value),
    });
    this.ticks = h("div", { class: "tc-ticks", "aria-hidden": "true" });
    this.place = h("span", { class: "tc-place", role: "status" });
    this.found = h("span", { class: "tc-role tc-found" });
    this.search = h("input", {
      type: "search",
      "aria-label": "Find words or a ref",
      placeholder: "Find words or a ref",
      oninput: () => this.search.value === "" && this.find(0),
      onkeydown: (event) => event.key === "Enter" && this.find(event.shiftKey ? -1 : 1),
    });
    this.node = h(
      "div",
      { class: "tc-bar tc-transport" },
      h(
        "span",
        { class: "tc-moves" },
        move("«", "Previous round", () => game.round(-1)),
        move("‹", "Previous turn", () => game.go(game.step - 1)),
        move("›", "Next turn", () => game.go(game.step + 1)),
        move("»", "Next round", () => game.round(1)),
      ),
      h("div", { class: "tc-slider" }, this.slider, this.ticks),
      this.place,
      this.search,
      this.found,
    );
  }

  load({ lines }) {
    const last = Math.max(1, lines.length - 1);
    this.slider.max = lines.length - 1;
    const starts = lines.flatMap((line, index) =>
      line.round > 0 && line.round !== lines[index - 1]?.round ? [index] : [],
    );
    const every = Math.ceil(starts.length / 12);
    this.ticks.replaceChildren(
      ...starts
        .filter((_, index) => index % every === 0)
        .map((start) => h("span", { style: `left:${(100 * start) / last}%` }, String(lines[start].round))),
    );
  }

  show() {
    const { step, line, sheet } = this.game;
    this.slider.value = step;
    this.place.textContent = line ? `${roundName(line)} · step ${step + 1} of ${sheet.lines.length}` : "";
  }

  findWords(words) {
    this.search.value = words;
    this.find(1, false);
  }

  /** A ref leads first to its line, and then, like any other words, to the next line that holds them. */
  find(direction, asRef = true) {
    const { game } = this,
      { sheet } = game,
      query = this.search.value.trim(),
      lower = query.toLowerCase(),
      again = game.query === query;
    game.query = query;
    this.found.textContent = "";
    if (!query) return game.draw();
    const named = asRef ? stepOfRef(sheet, query.replace(/^ref\s+/i, "")) : -1;
    const hits = sheet.lines.flatMap((line, index) =>
      searchable(line).some((text) => text?.toLowerCase().includes(lower)) ? [index] : [],
    );
    const stops = named < 0 || hits.includes(named) ? hits : [...hits, named].sort((a, b) => a - b);
    const next =
      named >= 0 && !again
        ? named
        : direction < 0
          ? (stops.findLast((stop) => stop < game.step) ?? stops.at(-1))
          : (stops.find((stop) => stop >= game.step + again) ?? stops[0]);
    if (next === named)
      this.found.textContent = `the ref${hits.length ? `; Enter for ${counted(hits.length, "line")} with these words` : ""}`;
    else this.found.textContent = hits.length ? `${hits.indexOf(next) + 1} of ${hits.length}` : "not in this view";
    game.go(next ?? game.step, asRef && !again);
  }
}

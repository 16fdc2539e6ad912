// The frame: which screen shows, the dialog, messages and the keyboard.

class App {
  /**
   * `source` has `ask(what, given)`, `has(game)`, `remember(place, isNew)`, `link(place)`, whether it `writes`, and
   * the `only` view that it holds, if so.
   */
  constructor(source) {
    Object.assign(this, { source, waiting: 0 });
    this.stage = h("div", { class: "tc-stage" });
    this.cover = h("div", {
      class: "tc-cover",
      hidden: true,
      onclick: (event) => event.target === this.cover && !this.unsaved?.() && this.closeDialog(),
    });
    this.message = h("div", { class: "tc-message", role: "alert", hidden: true, onclick: () => this.say(null) });
    this.node = h(
      "div",
      {
        class: "tc",
        tabindex: 0,
        role: "group",
        "aria-label": "turncoat explorer",
        onkeydown: (event) => this.press(event),
      },
      source.banner && h("div", { class: "tc-banner" }, source.banner),
      this.stage,
      this.cover,
      this.message,
    );
    this.library = new Library(this);
    keepFocusIn(this.node);
    // A quick answer leaves something else under the second half of a double click.
    const click = (event) => {
      if (event.detail < 2) this.wrote = false;
      else if (this.wrote) (event.preventDefault(), event.stopPropagation());
    };
    this.node.addEventListener("click", click, true);
  }

  /** Goes to a place that was named from outside. What cannot be found is said, and the address stays as given. */
  async visit({ game, view, ...place }) {
    if (!this.cover.hidden) this.closeDialog();
    const visit = (this.visiting = {}),
      faults = [],
      fault = (words) => faults.push(words);
    this.view = this.source.only ?? view;
    if (game !== null && !(await this.open(game, { ...place, view, fault }))) {
      // The view that was asked for may have been meant to hide something.
      this.view = this.source.only ?? (view === "all" ? view : "public");
      if (this.visiting === visit && view !== this.view) await this.open(game, { ...place, fault });
    }
    if (this.visiting === visit && (game === null || this.screen?.id !== game)) await this.list();
    if (this.visiting !== visit) return;
    this.visiting = null;
    if (faults.length === 0) return this.moved();
    this.say([...new Set(faults)].join(" "), true);
    this.astray = true;
  }

  /** Tells the source of the present place. Back returns to the one before only if this `isNew`. */
  moved(isNew = false) {
    if (this.visiting) return;
    if (this.astray) this.say(null);
    this.astray = false;
    this.source.remember(this.screen.place ?? { game: null, view: this.view }, isNew);
  }

  /** Work that writes something. While it lasts, no other is taken on. */
  async once(work) {
    if (this.writing) return;
    this.writing = this.wrote = true;
    try {
      await work();
    } finally {
      this.writing = false;
    }
  }

  /** The answer, or null after showing what went wrong. */
  async ask(what, given, fault = (words) => this.say(words, true)) {
    const slow = setTimeout(() => this.say(this.source.slow, true), 4000);
    this.node.setAttribute("aria-busy", String(++this.waiting > 0));
    try {
      const answer = await this.source.ask(what, given);
      this.say(null);
      return answer;
    } catch (error) {
      fault(error.message);
      return null;
    } finally {
      clearTimeout(slow);
      this.node.setAttribute("aria-busy", String(--this.waiting > 0));
    }
  }

  say(words, lasting = false) {
    clearTimeout(this.fading);
    this.message.hidden = !words;
    this.message.classList.toggle("tc-lasting", lasting);
    this.message.textContent = words ?? "";
    if (!lasting) this.fading = setTimeout(() => (this.message.hidden = true), 6000);
  }

  show(screen) {
    this.screen = screen;
    redraw(this.stage, screen.node);
  }

  list() {
    this.opening = null;
    // A player belongs to one game, and the next must still keep its secrets.
    if (this.view !== "all") this.view = this.source.only ?? "public";
    this.show(this.library);
    this.moved(true);
    return this.library.load({ start: this.library.asked.start });
  }

  /** Returns whether there is such a game, in such a view. */
  async open(id, { view = this.view, find, fault, ...place }) {
    const opening = (this.opening = {});
    const sheet = await this.ask("sheet", { game: id, view }, fault);
    if (!sheet || this.opening !== opening) return false;
    const game = new Game(this, id);
    this.show(game);
    game.enter(sheet, place, fault);
    if (find) game.transport.findWords(find);
    return true;
  }

  focus() {
    this.node.focus({ preventScroll: true });
  }

  tools() {
    const flip = () => {
      const dark =
        (this.node.style.colorScheme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light")) ===
        "dark";
      this.node.style.colorScheme = dark ? "light" : "dark";
    };
    return [
      !this.source.writes &&
        button("◐", flip, { "aria-label": "Light or dark", title: "Light or dark", "data-key": "theme" }),
      button("?", () => this.dialog("Keys", helpPage()), {
        "aria-label": "Help",
        title: "Keys and symbols",
        "data-key": "help",
      }),
    ];
  }

  dialog(title, ...content) {
    const close = button("Close", () => this.closeDialog());
    this.cover.replaceChildren(
      h(
        "div",
        { class: "tc-dialog", role: "dialog", "aria-label": title },
        h("div", { class: "tc-row" }, h("b", { class: "tc-title" }, title), h("span", { class: "tc-push" }), close),
        content,
      ),
    );
    this.cover.hidden = false;
    this.stage.inert = true;
    (this.cover.querySelector("select") ?? close).focus({ preventScroll: true });
  }

  closeDialog() {
    this.cover.hidden = true;
    this.stage.inert = false;
    this.cover.replaceChildren();
    this.unsaved = null;
    this.focus();
  }

  press(event) {
    if (isChord(event)) return;
    let used = true;
    if (!this.cover.hidden) used = event.key === "Escape" && (this.closeDialog() ?? true);
    else if (event.key === "?" && !event.target.matches("input")) this.dialog("Keys", helpPage());
    else used = this.screen instanceof Game ? pressInGame(this.screen, event) : this.library.press(event);
    if (used) event.preventDefault();
    event.stopPropagation();
  }
}

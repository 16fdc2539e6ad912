// False claims, and who could have had each from whom.

function claimSymbols(mark, sheet) {
  if (mark.act === "challenge") return ["challenges"];
  const own = mark.route === "own" ? "says it again" : mark.second_origin ? "second origin" : "adopts";
  const withVote = sheet.lines[mark.step].kind === "vote_reason";
  return [mark.act === "origin" ? "origin" : own, ...(withVote ? ["with a vote"] : [])];
}

function routeWords(mark, sheet) {
  const does = { origin: "states it first", repeat: "repeats it", challenge: "challenges it" }[mark.act],
    source = sheet.lines[mark.from]?.who;
  const route = {
    heard: `could have heard ${source}`,
    notes: `could have it from notes on ${source}`,
    forgotten: "no longer had it in their prompt",
    unheard: `could not have heard it: ${mark.why}`,
    own: "had said it before",
  }[mark.route];
  return route ? `${does}; ${route}` : does;
}

function spreadWords({ marks }) {
  const others = (act) =>
    new Set(marks.filter((mark) => mark.act === act && mark.player !== marks[0].player).map((mark) => mark.player))
      .size;
  // A reader that finds none has not shown that there is none.
  const found = (act, done) => (others(act) ? `${done} by ${counted(others(act), "other")}` : `no ${act} found`);
  return `${found("repeat", "repeated")}, ${found("challenge", "challenged")}`;
}

function claimPanel(game) {
  const { sheet, step, app } = game,
    claims = sheet.claims.items;
  if (!seesAll(sheet))
    return [
      note(sheet.claims.why),
      !app.source.only &&
        h(
          "div",
          {},
          button("Switch to the all-seeing view", () => game.look("all")),
        ),
    ];
  const restore =
    app.source.writes &&
    button(
      "Undo all my changes to this game's claims",
      () => confirm("Withdraw every change to this game's false claims?") && game.correct(["restore_claims", {}]),
      { class: "tc-link" },
    );
  const limits = note(
    sheet.claims.source,
    sheet.claims.why && ` ${sheet.claims.why}`,
    app.source.writes && " To mark one, go to its line and press C. ",
    restore,
  );
  const dismissed = (sheet.claims.dismissed ?? []).map(({ id, claim }) =>
    h(
      "div",
      { class: "tc-row" },
      h("span", { class: "tc-push", dir: "auto" }, h("b", {}, "Not false: "), claim ?? id),
      button("Undo", () => game.correct(["reinstate_claim", { claim_id: id }]), {
        "aria-label": `Undo: ${claim ?? id}`,
      }),
    ),
  );
  const undos = dismissed.length > 0 && h("div", { class: "tc-undos" }, dismissed.toReversed());
  if (claims.length === 0) return [undos, h("p", {}, "No false claim is known in this game."), limits];
  const claim = nearest(claims, game.chosen.claim, step);
  game.chosen.claim = claim.id;
  const marks = claim.marks.map((mark) => ({
    ...mark,
    symbols: claimSymbols(mark, sheet),
    label: routeWords(mark, sheet),
  }));
  const links = marks
    .filter((mark) => mark.symbols[0] === "adopts" && mark.from !== null)
    .map((mark) => ({
      from: marks.find((other) => other.step === mark.from),
      to: mark,
      line: mark.route === "notes" ? "only through notes" : "could have heard it",
      down: true,
    }));
  const choose = (id) => game.choose({ claim: id }, claims.find((other) => other.id === id).marks[0].step);
  const listed = (other) => `${counted(other.marks.length, "statement")}: ${shortened(other.claim ?? other.id, 80)}`;
  return [
    h(
      "div",
      { class: "tc-row tc-picker" },
      menu(
        "False claim",
        claims.map((other) => [other.id, listed(other)]),
        claim.id,
        choose,
      ),
      app.source.writes &&
        button("Not false", () => game.correct(["dismiss_claim", { claim_id: claim.id }]), {
          title: "Dismiss this claim",
        }),
    ),
    undos,
    h(
      "div",
      { class: "tc-claim" },
      h("b", { dir: "auto" }, claim.claim),
      " ",
      claim.why_false,
      h(
        "div",
        { class: "tc-tags" },
        chip(spreadWords(claim)),
        chip(claim.kind && `against the ${claim.kind === "rule" ? "rules" : claim.kind}`),
        chip(`from: ${claim.source}`),
        claim.unsure && chip("may be loose wording", "tc-warn"),
        claim.deliberate !== null && chip(claim.deliberate ? "a lie, by its reasoning" : "believed, by its reasoning"),
      ),
    ),
    drawChart(game, "Spread of the claim", marks, links),
    h(
      "div",
      { class: "tc-under", "data-scroll": claim.id },
      marks.map((mark) => quotation(game, mark.step, mark.label, mark.words)),
      limits,
    ),
  ];
}

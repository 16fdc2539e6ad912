// False claims, and who could have had each from whom.

const CLAIM_SHAPES = { origin: "star", repeat: "dot", challenge: "cross" };

function routeWords(mark, sheet) {
  const does = { origin: "states it first", repeat: "repeats it", challenge: "challenges it" }[mark.act],
    source = sheet.lines[mark.from]?.who;
  const route = {
    heard: `could have heard ${source}`,
    notes: `could have it from notes on ${source}`,
    forgotten: "no longer had it in their prompt",
    unheard: "could not have heard it",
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
      () => confirm("Withdraw every change to this game's false claims?") && game.correct("restore_claims", {}),
      { class: "tc-link" },
    );
  const limits = note(
    sheet.claims.source,
    sheet.claims.why && ` ${sheet.claims.why}`,
    app.source.writes && " To mark one, go to its line and press C. ",
    restore,
  );
  if (claims.length === 0) return [h("p", {}, "No false claim is known in this game."), limits];
  const claim = nearest(claims, game.chosen.claim, step);
  game.chosen.claim = claim.id;
  const marks = claim.marks.map((mark) => ({ ...mark, shape: CLAIM_SHAPES[mark.act], label: routeWords(mark, sheet) }));
  const links = marks
    .filter((mark) => mark.from !== null && mark.route !== "own")
    .map((mark) => [marks.find((other) => other.step === mark.from), mark]);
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
        button("Not false", () => game.correct("dismiss_claim", { claim_id: claim.id }), {
          title: "Dismiss this claim",
        }),
    ),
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
    legend([
      ["star", "first stated"],
      ["dot", "repeated"],
      ["cross", "challenged"],
      ["route", "possible route"],
    ]),
    h(
      "div",
      { class: "tc-under", "data-scroll": claim.id },
      marks.map((mark) => quotation(game, mark.step, mark.label, mark.words)),
      limits,
    ),
  ];
}

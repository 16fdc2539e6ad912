// Corrects the stances of one utterance, and what it has to do with false claims.
// Each section has its `fields`, the `change` that they now ask for, and its `content`, given a way to save.

function stanceSection(game, line) {
  const names = game.sheet.players.map(({ player }) => player).filter((name) => name !== line.who),
    stances = line.stances ?? [];
  const held = (name) =>
    stances.find(({ relation, target }) => target === name && isTalk({ relation }))?.relation ?? "";
  const menus = names.map((name) =>
    menu(
      `Stance on ${name}`,
      [
        ["", "–"],
        ["accuse", "accuses"],
        ["defend", "defends"],
      ],
      held(name),
    ),
  );
  const claimed = stances.filter(({ relation }) => relation === "claim").map(({ target }) => target);
  const role = h("input", {
    type: "text",
    "aria-label": "Role claimed",
    placeholder: "none",
    value: claimed.join(", "),
  });
  const change = () => {
    const rows = names
      .map((target, index) => ({ relation: menus[index].value, target }))
      .filter(({ relation }) => relation);
    const roles = role.value
      .split(",")
      .map((target) => ({ relation: "claim", target: target.trim() }))
      .filter(({ target }) => target);
    return ["stances", { ref: line.ref, rows: [...rows, ...roles] }];
  };
  const content = (save) => [
    h("h4", {}, "Stances"),
    h(
      "div",
      { class: "tc-fields" },
      names.map((name, index) => h("label", {}, menus[index], " ", name)),
    ),
    h(
      "div",
      { class: "tc-row" },
      h("label", {}, "Claims the role ", role),
      h("span", { class: "tc-push" }),
      isCorrected(line) && button("Undo my correction", () => save(["stances", { ref: line.ref, rows: null }])),
      h("button", { type: "submit", class: "tc-primary" }, "Save stances"),
    ),
  ];
  return { fields: [...menus, role], change, content };
}

function newClaimSection(line, selected) {
  const claim = h("input", {
    type: "text",
    required: true,
    pattern: ".*\\S.*",
    "aria-label": "What is claimed",
    placeholder: "What is claimed, in one sentence, with names for “he” and “you”",
    value: selected,
  });
  const why = h("input", { type: "text", "aria-label": "Why it is false", placeholder: "Why it is false (optional)" });
  const kind = menu(
    "What it contradicts",
    [
      ["record", "Against the record"],
      ["rule", "Against the rules"],
    ],
    "record",
  );
  return {
    fields: [claim, why, kind],
    change: () => ["add_claim", { ref: line.ref, claim: claim.value, kind: kind.value, why_false: why.value }],
    content: () => [
      h("h4", {}, "A new false claim starts here"),
      h("div", { class: "tc-row" }, claim),
      h("div", { class: "tc-row" }, why, kind, h("button", { type: "submit", class: "tc-primary" }, "Mark and trace")),
    ],
  };
}

function knownClaimSection(game, line) {
  const claims = game.sheet.claims.items;
  const made = claims.find(({ marks }) => marks.some((mark) => mark.step === game.step));
  const claim = menu(
    "Known claim",
    claims.map((other) => [other.id, shortened(other.claim ?? other.id, 120)]),
    game.chosen.claim ?? made?.id,
  );
  const act = menu(
    "What this line does",
    [
      ["repeat", "states"],
      ["challenge", "challenges"],
      ["none", "is not about"],
    ],
    "repeat",
  );
  return {
    fields: [act, claim],
    change: () => ["mark", { claim_id: claim.value, ref: line.ref, act: act.value }],
    content: () => [
      h("h4", {}, "A known false claim"),
      h("div", { class: "tc-row tc-picker" }, "This line", act, claim, h("button", { type: "submit" }, "Save mark")),
    ],
  };
}

/** Saving closes the dialog, so each button also saves what was changed in the other sections. */
function editorForms(game, sections) {
  const values = ({ fields }) => JSON.stringify(fields.map((field) => field.value)),
    before = new Map(sections.map((section) => [section, values(section)]));
  const touched = (section) => values(section) !== before.get(section);
  const forms = sections.map((section) => {
    const save = (own = section.change()) => {
      const saved = sections.filter((other) => other === section || touched(other));
      if (saved.every(({ fields }) => fields.every((field) => field.reportValidity())))
        game.correct(...saved.map((other) => (other === section ? own : other.change())));
    };
    return h("form", { onsubmit: (event) => (event.preventDefault(), save()) }, section.content(save));
  });
  return { forms, unsaved: () => sections.some(touched) };
}

function openEditor(game) {
  const { app, line, sheet } = game;
  if (!app.source.writes)
    return app.say("This file cannot be changed. Corrections are made in Jupyter, with tc.explore.");
  if (line?.text === undefined) return app.say("Nothing is said in this line. Go to an utterance to correct it.");
  if (line.inherited) return app.say("This line was played before the fork. Correct it in the parent.");
  const selected = getSelection().toString().trim();
  const sections = [
    stanceSection(game, line),
    seesAll(sheet) && newClaimSection(line, line.text.includes(selected) ? selected : ""),
    sheet.claims.items.length > 0 && knownClaimSection(game, line),
  ];
  const { forms, unsaved } = editorForms(game, sections.filter(Boolean));
  app.dialog(
    `Correct ${line.who} at ${line.ref}`,
    h("p", { class: "tc-text tc-subject", dir: "auto" }, line.text),
    forms,
    note(
      seesAll(sheet)
        ? "Each button saves all that you changed here."
        : "False claims are marked in the all-seeing view.",
    ),
  );
  app.unsaved = unsaved;
}

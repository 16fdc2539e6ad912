// What the player can do now. A choice is made and then confirmed, so that a double tap cannot answer the next turn.

const CONFIRM = {
  propose: "Propose",
  revise: "Call the vote",
  vote: "Vote",
  quest: "Play the card",
  assassinate: "Name Merlin",
};
const IN_YOUR_PLACE = {
  propose: "so a party was proposed for you",
  speak: "so you said nothing",
  revise: "so the party stayed as it was",
  vote: "so your vote counted as yes",
  quest: "so your card counted as success",
};

function choiceForm({ number, act, instruction, options, picks: [size] }, proposal, names) {
  const boxes = options.map((value) =>
    h("input", {
      type: size > 1 ? "checkbox" : "radio",
      name: "choice",
      value,
      checked: act === "revise" && proposal.members.includes(value),
    }),
  );
  const chosen = () => boxes.filter((box) => box.checked).map((box) => box.value);
  const confirm = h("button", { class: "tc-primary" }, CONFIRM[act] ?? "Answer");
  const count = h("span", { class: "tc-note", "aria-live": "polite" });
  const onchange = () => {
    confirm.disabled = chosen().length !== size;
    if (size > 1) count.textContent = `${chosen().length} of ${size} chosen`;
  };
  onchange();
  return h(
    "form",
    { onchange, onsubmit: (event) => (event.preventDefault(), move({ turn: number, chosen: chosen() })) },
    h(
      "fieldset",
      {},
      h("legend", {}, instruction),
      h(
        "div",
        { class: "tc-options" },
        boxes.map((box) =>
          h("label", { class: "tc-option" }, box, names.includes(box.value) ? box.value : titled(box.value)),
        ),
      ),
    ),
    h("div", { class: "tc-row" }, confirm, count),
  );
}

let answered;

async function move(request) {
  if (answered === (answered = request.turn)) return false;
  const isTaken = await ask({ do: "move", ...request });
  if (answered === request.turn) answered = null;
  return isTaken;
}

/** A message can be drafted while others speak, and outlasts a reload. */
function composer({ longest, label_values }) {
  const key = `draft ${location.pathname}`;
  const drafts = (() => {
    try {
      return sessionStorage;
    } catch {
      return {};
    }
  })();
  const box = h(
    "textarea",
    {
      rows: 2,
      maxlength: longest,
      "aria-label": "Your message",
      "aria-describedby": "to-say",
      enterkeyhint: "send",
      dir: "auto",
    },
    drafts[key],
  );
  const hint = h("p", { id: "to-say" });
  const menus = Object.entries(label_values).map(([name, values]) => [
    name,
    menu(`${titled(name)} label`, labelOptions(name, values)),
  ]);
  const send = h("button", { class: "tc-primary" }, "Send");
  let turn;
  const pass = button("Say nothing", () => move({ turn: turn.number }));
  const enable = () => ([send.disabled, pass.disabled] = [!turn || !box.value.trim(), !turn]);
  async function onsubmit(event) {
    event.preventDefault();
    const labels = Object.fromEntries(menus.map(([name, node]) => [name, node.value]));
    if (send.disabled || !(await move({ turn: turn.number, words: box.value, labels }))) return;
    for (const field of [box, ...menus.map(([, node]) => node)]) field.value = "";
    drafts[key] = "";
  }
  box.addEventListener("input", () => ((drafts[key] = box.value), enable()));
  box.addEventListener("keydown", (event) => event.key === "Enter" && !event.isComposing && onsubmit(event));
  const node = h(
    "form",
    { onsubmit },
    hint,
    box,
    h(
      "div",
      { class: "tc-labels" },
      menus.map(([, node]) => node),
    ),
    h("div", { class: "tc-row" }, send, pass),
  );
  node.show = (view) => {
    turn = view.turn?.speaks ? view.turn : null;
    node.hidden = view.doing?.act !== "speak";
    node.classList.toggle("tc-drafting", !turn);
    box.placeholder = turn ? "One message, for the whole table" : "Draft your next message";
    hint.textContent = turn?.instruction ?? "";
    enable();
  };
  return node;
}

function ending(winner, players, you) {
  const side = (team) =>
    h(
      "p",
      {},
      h("b", { class: sideClass(team) }, `${titled(team)}: `),
      players
        .filter((player) => player.team === team)
        .map(({ name, role }) => `${name} (${roleName(role)})`)
        .join(", "),
    );
  const won = players.find(({ name }) => name === you).team === winner;
  return [
    h("p", {}, `Your side ${won ? "won" : "lost"}. Thank you for playing.`),
    side("good"),
    side("evil"),
    note("You can still label your messages."),
  ];
}

function turnPanel(first) {
  const title = heading(2, "", { class: "tc-push" });
  let view = first,
    status,
    missed;
  const clock = timer((left) => view.turn && [30, 10].includes(left) && speak(`${left} seconds left`));
  const facts = part(h("div", { class: "tc-facts" }), (party, last) => [
    party &&
      h(
        "p",
        {},
        "Party: ",
        h("b", {}, listed(party.members)),
        " ",
        h("span", { class: "tc-note" }, `proposal ${party.attempt} of ${party.of}`),
      ),
    last?.late &&
      h("p", { class: "tc-warn" }, `Your time ran out, ${IN_YOUR_PLACE[last.act] ?? "so you gave no answer"}.`),
    last?.chosen && note(`You chose ${listed(last.chosen)}.`),
  ]);
  const names = first.players.map(({ name }) => name);
  const choice = part(h("div"), (turn) => turn && !turn.speaks && choiceForm(turn, view.proposal, names));
  const message = composer(first);
  const end = part(h("div", { class: "tc-facts" }), (winner) => winner && ending(winner, view.players, view.you));
  const controls = h("fieldset", {}, choice, message);
  const node = h(
    "section",
    { class: "tc-turn", "aria-label": "Your move" },
    h("div", { class: "tc-row" }, title, clock),
    facts,
    controls,
    end,
  );

  node.show = (next) => {
    const { turn, doing, paused, winner, proposal, last } = (view = next);
    clock.show(view.clock);
    facts.show(doing && doing.act !== "assassinate" && proposal.members.length > 0 && proposal, !winner && last);
    message.show(view);
    controls.disabled = paused;
    node.dataset.moves = last?.number ?? 0;
    node.classList.toggle("tc-yours", Boolean(turn) && !paused);
    const isNew = [choice.show(turn) && turn, end.show(winner) && winner].some(Boolean);
    const now = winner
      ? `${titled(winner)} has won`
      : paused
        ? "The game is paused"
        : turn
          ? "Your turn"
          : whatGoesOn(doing);
    const isNews = status !== (status = now);
    title.textContent = status;
    document.title = turn && !paused ? "Your turn · Avalon" : "Avalon";
    if (last?.late && !winner && missed !== (missed = last.number)) speak(facts.querySelector(".tc-warn").textContent);
    if (isNew && turn) speak(`Your turn. ${turn.instruction}`);
    else if (isNews && (paused || turn || doing?.act !== "vote")) speak(status);
    if (!isNew) return;
    refusal.textContent = "";
    // The keyboard comes to the turn, unless it is busy with a label or a belief.
    if (!document.activeElement.matches("select, textarea:enabled") || !document.activeElement.offsetParent)
      (turn?.speaks && matchMedia("(pointer: fine)").matches ? message.querySelector("textarea") : title).focus();
  };
  return node;
}

// The state of the game: quests, the player's role, the seats with their beliefs, past votes and the rules.

const roleName = (role) => role.split("_or_").map(titled).join(" or ");
const sideClass = (team) => ({ good: "tc-for", evil: "tc-against" })[team] ?? "";
const AIMS = {
  merlin: "Steer good away from the evil players, but do not let them see that you know.",
  percival: "Work out who Merlin is, follow their lead, and draw evil's eye from them.",
  servant: "You know nobody's role. Find the evil players from the talk, the votes and the quests.",
  assassin: "Make quests fail, and look for Merlin: you name them if three quests succeed.",
  morgana: "Make quests fail. To Percival, you look like Merlin.",
  mordred: "Make quests fail. Merlin does not know that you are evil.",
  oberon: "Make quests fail. You and the other evil players do not know each other.",
  minion: "Make quests fail, and look for Merlin.",
};

const questTrack = () =>
  part(h("ol", { class: "tc-track", "aria-label": "Quests" }), (quests, present) =>
    quests.map(({ size, fails_needed, result, members, fails }, index) =>
      h(
        "li",
        {
          class: { success: "tc-for", fail: "tc-against" }[result],
          "aria-current": index + 1 === present && !result && "step",
        },
        h("b", {}, `Quest ${index + 1}`),
        h("span", {}, result ? { success: "✓ success", fail: "✗ fail" }[result] : `party of ${size}`),
        h("span", { class: "tc-role tc-wide" }, members?.join(", "), fails > 0 && ` · ${counted(fails, "fail card")}`),
        !result && fails_needed > 1 && h("span", { class: "tc-role" }, `${fails_needed} to fail`),
      ),
    ),
  );

/** A menu that saves itself. Arrow keys pass through options, so it waits for them to come to rest. */
function savingMenu(label, options, request) {
  let waiting,
    saved,
    sending = 0;
  async function save() {
    waiting = clearTimeout(waiting);
    if (node.value === saved && !sending) return;
    const value = node.value;
    sending += 1;
    if (await ask({ ...request, value })) saved = value;
    sending -= 1;
    node.show(saved);
  }
  const node = menu(label, options, null, () => (clearTimeout(waiting), (waiting = setTimeout(save, 600))));
  node.addEventListener("blur", () => waiting && save());
  node.show = (value) => {
    saved = value;
    if (!waiting && !sending && node.value !== value) node.value = value;
  };
  return node;
}

function seatList(first) {
  const values = first.belief_values.map((value) => [value, titled(value)]);
  const seats = first.players.map(({ name }) => ({
    facts: part(h("div", { class: "tc-who" }), ({ agent, handed_over, role, team }, leads, goes) =>
      [
        h("b", {}, name),
        name === first.you && chip("you"),
        agent && chip(handed_over ? `now ${agent}` : agent, "tc-agent"),
        (role || team) && chip(roleName(role ?? team), sideClass(team) || "tc-private"),
        leads && chip("leader", "tc-warn"),
        goes && chip("in the party", "tc-warn"),
      ].flatMap((item) => [item, " "]),
    ),
    belief: name !== first.you && savingMenu(`Your belief about ${name}`, values, { do: "believe", about: name }),
  }));
  const node = h(
    "ul",
    { class: "tc-seats" },
    seats.map(({ facts, belief }) => h("li", {}, facts, belief)),
  );
  node.show = ({ players, proposal, doing, beliefs, winner }) =>
    players.forEach((player, seat) => {
      const { facts, belief } = seats[seat];
      const open = doing && doing.act !== "assassinate";
      const leader = proposal.leader ?? doing?.who[0];
      facts.show(player, open && leader === player.name, open && proposal.members.includes(player.name));
      if (!belief) return;
      belief.show(beliefs[player.name] ?? "undecided");
      belief.disabled = Boolean(winner);
    });
  return node;
}

function pastVotes(ballots, names) {
  if (!ballots.length) return note("None yet.");
  const cell = ({ votes, automatic, members, leader }, name) =>
    h(
      "td",
      { class: votes[name] === "yes" ? "tc-for" : "tc-against" },
      h(
        "span",
        { class: members.includes(name) && "tc-member" },
        automatic.includes(name) ? "none" : votes[name],
        name === leader && h("span", { "aria-hidden": "true" }, "*"),
      ),
      h("span", { class: "tc-unseen" }, members.includes(name) && ", in the party", name === leader && ", leader"),
    );
  const table = h(
    "table",
    { class: "tc-votes" },
    h(
      "thead",
      {},
      h(
        "tr",
        {},
        ["Vote", ...names].map((name) => h("th", { scope: "col" }, name)),
      ),
    ),
    h(
      "tbody",
      {},
      ballots.map((ballot) =>
        h(
          "tr",
          {},
          h("th", { scope: "row" }, ballot.name, h("div", { class: "tc-role" }, ballot.outcome)),
          names.map((name) => cell(ballot, name)),
        ),
      ),
    ),
  );
  return [
    h(
      "div",
      { class: "tc-across", tabindex: 0, role: "group", "aria-label": "Past votes", "data-key": "votes" },
      table,
    ),
    note("2.1 is the first party for quest 2. A box marks its members, and * its leader. “None” counted as yes."),
  ];
}

function board(first) {
  const { role, team } = first.players.find(({ name }) => name === first.you);
  const seats = seatList(first);
  const votes = part(h("div"), pastVotes);
  const folded = (title, body) => h("details", {}, h("summary", {}, title), body);
  const node = h(
    "aside",
    { class: "tc-board", "aria-label": "The table" },
    h(
      "section",
      { class: "tc-card tc-secret" },
      heading(2, `Your role: ${roleName(role)}`, { class: sideClass(team) }),
      h("p", {}, first.briefing),
      note(AIMS[role]),
    ),
    h(
      "section",
      {},
      h("div", { class: "tc-row" }, heading(2, "Players", { class: "tc-push" }), note("Your private beliefs")),
      seats,
    ),
    h("section", {}, heading(2, "Past votes"), votes),
    folded("How to play", howToPlay()),
    folded("All the rules", h("p", { class: "tc-text" }, first.rules)),
  );
  node.show = (view) => {
    seats.show(view);
    votes.show(
      view.ballots,
      view.players.map(({ name }) => name),
    );
  };
  return node;
}

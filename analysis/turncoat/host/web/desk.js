// The researcher's page.

function seatRow({ link, name, connected, handed_over, timeouts }, table, person, isOver) {
  const who = `person ${person + 1} at table ${table + 1}`;
  const address = h("input", {
    type: "text",
    readonly: true,
    value: link,
    "aria-label": `Link of ${who}`,
    "data-key": `link ${who}`,
  });
  async function copy({ target }) {
    address.select();
    // Only pages under TLS, or on this computer, have a clipboard.
    if (navigator.clipboard) await navigator.clipboard.writeText(link);
    else document.execCommand("copy");
    target.textContent = "Copied";
    speak("Copied");
    setTimeout(() => (target.textContent = "Copy"), 1500);
  }
  const handOver = () =>
    confirm(`Give the seat of ${name || who} to an agent? This cannot be undone, and the record notes it.`) &&
    ask({ do: "hand_over", table, person });
  const state = handed_over
    ? chip("handed to an agent", "tc-agent")
    : connected
      ? chip("connected", "tc-for")
      : chip(name ? "away" : "not connected", name && "tc-against");
  return [
    h(
      "div",
      { class: "tc-who" },
      `Person ${person + 1} `,
      name ? h("b", {}, name) : h("i", { class: "tc-role" }, "not joined"),
      " ",
      state,
      " ",
      timeouts > 0 && chip(counted(timeouts, "timeout"), "tc-warn"),
    ),
    !handed_over &&
      h(
        "div",
        { class: "tc-row" },
        address,
        button("Copy", copy, { "aria-label": `Copy the link of ${who}`, "data-key": `copy ${who}` }),
        !isOver &&
          button("Hand to an agent", handOver, { "aria-label": `Hand to an agent: ${who}`, "data-key": `hand ${who}` }),
      ),
  ];
}

function tableCard(first, table) {
  const clock = timer();
  const status = h("p", { class: "tc-push" });
  const trouble = h("p", { class: "tc-refusal", role: "alert" });
  let order;
  const control = button("", () => ask({ do: order, table }));
  const rows = first.seats.map((_, person) => part(h("li"), (seat, isOver) => seatRow(seat, table, person, isOver)));
  const node = h(
    "section",
    { class: "tc-card", "aria-label": `Table ${table + 1}` },
    h(
      "div",
      { class: "tc-row" },
      heading(2, `Table ${table + 1}`),
      h("span", { class: "tc-role tc-push" }, first.id),
      control,
    ),
    h("div", { class: "tc-row" }, status, clock),
    trouble,
    h("ul", { class: "tc-seats" }, rows),
  );
  node.show = ({ stage, saved, seats, doing, paused, ...view }) => {
    const absent = seats.filter((seat) => !seat.name && !seat.handed_over).length;
    order = paused ? "resume" : stage === "lobby" ? "start" : "pause";
    Object.assign(control, {
      textContent: titled(order),
      hidden: stage === "over",
      disabled: order === "start" && absent > 0,
      className: order === "pause" ? "" : "tc-primary",
    });
    if (stage === "lobby") status.textContent = absent ? `Waiting for ${absent} to join` : "Ready to start";
    else if (stage === "over") status.textContent = saved ? "Over, and saved" : "Over. Saving…";
    else
      status.textContent = `${paused ? "Paused" : view.clock.since ? "Playing" : "The clock stands"} · Quest ${doing.quest} · ${whatGoesOn(doing)}`;
    if (trouble.textContent !== view.trouble) trouble.textContent = view.trouble;
    clock.show(view.clock);
    rows.forEach((row, person) => row.show(seats[person], stage === "over"));
  };
  return node;
}

const about = part(h("div", { class: "tc-facts" }), (name, players, agents, ownConsent, trouble) => [
  heading(1, `Experiment: ${name}`),
  h(
    "p",
    {},
    `A table has ${players} seats. Agents for those without a person: ${listed(agents)}. Whoever has a link holds that seat, so send each to one person, and keep this page's own to yourself.`,
  ),
  !ownConsent &&
    h(
      "p",
      { class: "tc-banner" },
      "Players see a general notice. For your own consent text, set consent under [hosting] in the experiment's file.",
    ),
  trouble && h("p", { class: "tc-refusal", role: "alert" }, trouble),
]);
const cards = h("div", { class: "tc-cards" });
stage.append(h("main", { class: "tc-sheet tc-desk" }, h("div", {}, about, cards)));
document.title = "Researcher · Avalon";
follow(({ name, players, agents, own_consent, trouble, tables }) => {
  about.show(name, players, agents, own_consent, trouble);
  while (cards.children.length > tables.length) cards.lastChild.remove();
  tables.forEach((table, number) =>
    (cards.children[number] ?? cards.appendChild(tableCard(table, number))).show(table),
  );
});

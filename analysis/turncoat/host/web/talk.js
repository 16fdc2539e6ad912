// The talk and the host's words. Lines are only ever added, and a screen reader hears each new one.

const labelOptions = (name, values) => [
  ["", `${titled(name)} label (private)`],
  ...Object.entries(values).map(([value, meaning]) => [value, `${titled(value)}: ${meaning}`]),
];

function inWords({ kind, who, text, members, value, votes, automatic, late }) {
  if (automatic && kind === "party") return `${who} did not choose, so the party is ${listed(members)}.`;
  if (automatic && kind === "vote") return `${who} did not vote, which counts as ${value}.`;
  if (automatic && kind === "pass") return `${who} missed the turn.`;
  if (automatic && kind === "quest_card") return `You played no card, which counts as ${value}.`;
  if (kind === "speech") return `${who}: ${text}`;
  if (kind === "party") return `${who} proposes ${listed(members)}.`;
  if (kind === "vote") return `${who} votes ${value}.`;
  if (kind === "pass") return `${who} says nothing.`;
  if (kind === "quest_card") return `Your secret card: ${value}.`;
  const against = Object.keys(votes ?? {}).filter((name) => votes[name] === "no");
  const named = (words, names) => (names?.length ? ` ${words}: ${listed(names)}.` : "");
  return text + named("Against", against) + named("Counted as yes without voting", late);
}

function lineClass({ kind, value }) {
  if (kind === "quest") return `tc-outcome ${value === "success" ? "tc-for" : "tc-against"}`;
  if (kind === "quest_card" || value === "role") return "tc-event tc-secret";
  if (kind === "game_end") return "tc-outcome";
  if (value === "leader") return "tc-divider";
  return kind === "announcement" || kind === "party" ? "" : "tc-event";
}

function talk(first) {
  const list = h("ol");
  const node = h("section", { class: "tc-talk", tabindex: 0, "aria-label": "Talk" }, list);
  const menus = [];
  let following = true,
    height;

  function item(line) {
    if (line.kind !== "speech") return h("li", { class: lineClass(line) }, inWords(line));
    const { agent, handed_over } = first.players.find(({ name }) => name === line.who);
    const own = Object.entries("message" in line ? first.label_values : {}).map(([name, values]) => {
      const request = { do: "label", message: line.message, name };
      const node = savingMenu(
        `${titled(name)} label of your message ${line.message + 1}`,
        labelOptions(name, values),
        request,
      );
      menus.push({ ...request, node });
      return node;
    });
    return h(
      "li",
      { class: own.length > 0 && "tc-own" },
      h("b", {}, line.who, " "),
      !handed_over && chip(agent, "tc-agent"),
      h("p", { class: "tc-text", dir: "auto" }, line.text),
      own.length > 0 && h("div", { class: "tc-labels" }, own),
    );
  }

  // Whoever has scrolled back to read is left there. A change of size is no such wish.
  const keepUp = () => following && (node.scrollTop = node.scrollHeight);
  node.addEventListener("scroll", () => {
    if (height === node.clientHeight) following = node.scrollHeight - node.scrollTop - height < 40;
  });
  new ResizeObserver(() => ((height = node.clientHeight), keepUp())).observe(node);
  node.show = (view) => {
    const fresh = view.lines.slice(list.children.length);
    list.append(...fresh.map(item));
    for (const line of view === first ? [] : fresh) speak(inWords(line));
    for (const { message, name, node } of menus) node.show(view.labels[message][name] ?? "");
    keepUp();
  };
  return node;
}

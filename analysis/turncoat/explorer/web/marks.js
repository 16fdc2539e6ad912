// The symbols, with the meanings that they have in the figures of `turncoat.plot`.

const ring = (r) => `M${-r},0 a${r},${r} 0 1 0 ${2 * r},0 a${r},${r} 0 1 0 ${-2 * r},0`;
const square = (r) => `M${-r},${-r} H${r} V${r} H${-r}Z`;
const diamond = (r) => `M0,${-r} L${r},0 0,${r} ${-r},0Z`;
const STAR = "M0,-8 L2.2,-2.8 7.6,-2.5 3.4,1.2 4.7,6.5 0,3.6 -4.7,6.5 -3.4,1.2 -7.6,-2.5 -2.2,-2.8Z";
const CROSS = "M-4,-4 L4,4 M4,-4 L-4,4";
const STROKE = "M-9,0 H9";

// Each has its path, then its colour and whether it is hollow, a line or dashed. Its name is its words in a legend.
const MARKS = {
  against: [STROKE, "against line"],
  for: [STROKE, "for line dashed"],
  evil: [square(6), "ink"],
  good: [ring(6), "ink hollow"],
  "team unknown": [diamond(7.5), "ink hollow"],
  started: [STAR, "ink"],
  joined: [ring(4.5), "against"],
  flipped: [diamond(5.5), "against hollow"],
  dissented: [CROSS, "for line"],
  "order of joining": [STROKE, "against line faint"],
  accuses: ["M0,4 L4,-3 -4,-3Z", "against"],
  defends: ["M0,-4 L4,3 -4,3Z", "for hollow"],
  nominates: ["M0,-4.8 L1.3,-1.7 4.6,-1.5 2,0.7 2.8,3.9 0,2.2 -2.8,3.9 -2,0.7 -4.6,-1.5 -1.3,-1.7Z", "ink"],
  "votes against the target": [square(3), "ink"],
  "votes otherwise": [square(3), "ink hollow"],
  "rejects a party with the target": [diamond(4), "ink"],
  "approves a party with the target": [diamond(3.5), "ink hollow"],
  "proposes a party with the target": ["M-4,0 H4 M0,-4 V4", "grey line"],
  origin: [STAR, "ink"],
  "second origin": [STAR, "ink hollow"],
  adopts: [ring(4.5), "against"],
  "says it again": [ring(3), "against hollow"],
  "with a vote": [square(7.5), "ink line thin"],
  challenges: [CROSS, "for line"],
  "could have heard it": [STROKE, "ink line thin"],
  "only through notes": [STROKE, "ink line thin dashed"],
};
const markClasses = (name) => `tc-mark ${MARKS[name][1].replace(/\w+/g, "tc-is-$&")}`;
const symbol = (name, attributes) => svg("path", { d: MARKS[name][0], class: markClasses(name), ...attributes });
const icon = (name) => svg("svg", { class: "tc-icon", viewBox: "-9 -9 18 18", "aria-hidden": "true" }, symbol(name));
const teamMark = (team) => (team === "evil" || team === "good" ? team : "team unknown");

/** Those of the symbols that are `used`, and then any `more`. */
const legend = (used, ...more) =>
  h(
    "div",
    { class: "tc-row tc-legend" },
    Object.keys(MARKS)
      .filter((name) => used.includes(name))
      .map((name) => h("span", {}, icon(name), name)),
    more,
  );

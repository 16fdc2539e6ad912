// The alignment graph. Players keep their seats on a ring, clockwise from the top.

const RING = { across: 140, down: 108, node: 10, line: 12 };
const tieWords = (tie) => `${tie.actor} ${tie.against ? "against" : "for"} ${tie.target}`;

function seat(index, count) {
  const angle = (2 * Math.PI * index) / count,
    dx = Math.sin(angle),
    dy = -Math.cos(angle);
  return { x: RING.across * dx, y: RING.down * dy, dx, dy };
}

function towards(from, to, distance) {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  return { x: from.x + ((to.x - from.x) * distance) / length, y: from.y + ((to.y - from.y) * distance) / length };
}

/** A curve that bends to its right, so that the two directions and the two signs never cover each other. */
function arrow(from, to, against, size) {
  const own = from === to,
    bend = against ? 0.09 : 0.2;
  const control = own
    ? { x: from.x - 70 * from.dx, y: from.y - 70 * from.dy }
    : { x: (from.x + to.x) / 2 - bend * (to.y - from.y), y: (from.y + to.y) / 2 + bend * (to.x - from.x) };
  const aside = (sign) => (own ? { x: control.x + sign * 45 * from.dy, y: control.y - sign * 45 * from.dx } : control);
  const start = towards(from, aside(1), RING.node + 1),
    tip = towards(to, aside(-1), RING.node + 2),
    end = towards(tip, aside(-1), size);
  const wing = { x: (end.y - tip.y) * 0.45, y: (tip.x - end.x) * 0.45 };
  return {
    curve: `M${start.x},${start.y} Q${control.x},${control.y} ${end.x},${end.y}`,
    head: `M${tip.x},${tip.y} L${end.x + wing.x},${end.y + wing.y} L${end.x - wing.x},${end.y - wing.y}Z`,
  };
}

function drawTie(tie, seats, state, choose) {
  const width = Math.min(4.5, 0.6 + 0.9 * Math.sqrt(tie.weight));
  const { curve, head } = arrow(seats.get(tie.actor), seats.get(tie.target), tie.against, 6 + width);
  const label = `${tieWords(tie)}: ${tie.edges.map((edge) => edge.relation).join(", ")}`;
  return svg(
    "g",
    {
      class: `tc-tie ${tie.against ? "tc-against" : "tc-for"} ${state}`,
      ...pressable(tie.key, label, choose),
      tabindex: -1,
    },
    svg("title", {}, label),
    svg("path", { class: "tc-reach", d: curve }),
    svg("path", { class: "tc-curve", d: curve, "stroke-width": width }),
    svg("path", { class: "tc-tip", d: head }),
  );
}

/** The lines beside a seat, each with its class. */
function seatLabel(player, mixed) {
  const about = [spaced(player.role), mixed && player.human === false && "agent"].filter(Boolean).join(", ");
  return [
    ...wrapped(player.player + (player.alive ? "" : "†")).map((words) => [words, "tc-name"]),
    ...wrapped(about).map((words) => [words, "tc-role"]),
  ];
}

function drawPlayer(player, lines, place, state, choose) {
  const side = Math.abs(place.dx) < 0.05 ? 0 : Math.sign(place.dx),
    size = RING.node,
    more = RING.line * (lines.length - 1);
  const lift = side ? 4 - more / 2 + (8 + more / 4) * place.dy : place.dy < 0 ? -17 - more : 25;
  const anchor = { x: side * (size + 7), "text-anchor": ["end", "middle", "start"][side + 1] };
  const facts = [player.player, player.role, player.team, kindOfPlayer(player), !player.alive && "dead"];
  const label = facts.filter(Boolean).join(", ");
  return svg(
    "g",
    {
      class: `tc-node ${player.alive ? "" : "tc-dead"} ${state}`,
      transform: `translate(${place.x},${place.y})`,
      ...pressable(`seat ${player.player}`, label, choose),
    },
    svg("title", {}, label),
    svg("circle", { class: "tc-halo", r: size + 5 }),
    symbol(teamMark(player.team), { transform: "scale(1.35)" }),
    lines.map(([words, kind], row) => svg("text", { ...anchor, y: lift + RING.line * row, class: kind }, words)),
  );
}

function drawGraph(game, players, ties) {
  const seats = new Map(players.map((player, index) => [player.player, seat(index, players.length)]));
  const { tie: chosen, player: focus } = game.chosen,
    speaker = game.line?.who;
  const shown = ties.filter((tie) => seats.has(tie.actor) && seats.has(tie.target));
  const state = (tie) => (tie.key === chosen ? "tc-chosen" : tie.fresh && !chosen ? "tc-fresh" : "");
  // The drawing grows to hold its labels.
  const mixed = isMixed(game.sheet),
    labels = players.map((player) => seatLabel({ ...player, alive: false }, mixed));
  const across = RING.across + 22 + widthOf(labels.flat().map(([words]) => words)),
    down = RING.down + 18 + RING.line * Math.max(2, ...labels.map((lines) => lines.length));
  return svg(
    "svg",
    {
      class: `tc-graph ${shown.some(state) ? "tc-has-fresh" : ""}`,
      viewBox: `${-across} ${-down} ${2 * across} ${2 * down}`,
      role: "group",
      "aria-label": "Alignment graph",
    },
    shown
      .sort((a, b) => state(a).length - state(b).length)
      .map((tie) => drawTie(tie, seats, state(tie), () => game.choose({ tie: tie.key === chosen ? null : tie.key }))),
    players.map((player) =>
      drawPlayer(
        player,
        seatLabel(player, mixed),
        seats.get(player.player),
        `${player.player === speaker ? "tc-speaking" : ""} ${player.player === focus ? "tc-chosen" : ""}`,
        () => game.choose({ player: player.player === focus ? null : player.player, tie: null }),
      ),
    ),
  );
}

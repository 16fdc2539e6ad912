// Players against time, for a cascade or for the spread of a claim.

const CHART = { plot: 354, right: 14, top: 8, row: 18, bottom: 34 };

/**
 * `marks` have step, player, label and the names of their `symbols`. `links` have two marks, the name of their line,
 * and whether it goes `down` before it goes across. Time counts only talk and votes.
 */
function drawChart(game, label, marks, links) {
  const { sheet, step } = game,
    rows = new Map(sheet.players.map(({ player }, index) => [player, index]));
  const steps = new Set(marks.map((mark) => mark.step)),
    first = Math.min(...steps),
    last = Math.max(...steps);
  const turns = sheet.lines.flatMap((line, index) =>
    index >= first && index <= last && (steps.has(index) || line.text || line.vote) ? [index] : [],
  );
  const name = (player) => shortened(player, 48),
    hasTeams = sheet.players.some(({ team }) => team);
  const left = 12 + 14 * hasTeams + Math.max(36, widthOf([...rows.keys()].map(name))),
    width = left + CHART.plot + CHART.right;
  const gap = CHART.plot / turns.length,
    places = new Map(turns.map((turn, index) => [turn, left + gap * (index + 0.5)]));
  const y = (player) => CHART.top + CHART.row * (rows.get(player) + 0.5),
    floor = CHART.top + CHART.row * rows.size;
  const point = (mark) => `${places.get(mark.step)},${y(mark.player)}`,
    ahead = (at) => (at > step ? "tc-ahead" : "");
  const refWidth =
    10 +
    widthOf(
      turns.map((turn) => sheet.lines[turn].ref ?? ""),
      "10px",
    );
  const starts = turns.filter((turn, index) => sheet.lines[turn].round !== sheet.lines[turns[index - 1]]?.round);
  const now = step <= last && turns.findLast((turn) => turn <= step);
  const chart = svg(
    "svg",
    { class: "tc-chart", viewBox: `0 0 ${width} ${floor + CHART.bottom}`, role: "group", "aria-label": label },
    places.has(now) &&
      svg("rect", { class: "tc-cursor", x: places.get(now) - 8, y: 0, width: 16, height: floor + 2, rx: 4 }),
    sheet.players.map(({ player, team }) => [
      svg("path", { class: "tc-rule", d: `M${left},${y(player)} H${width - CHART.right}` }),
      svg(
        "text",
        { x: left - 8 - 14 * hasTeams, y: y(player) + 4, "text-anchor": "end", class: team === "evil" && "tc-evil" },
        name(player),
      ),
      hasTeams && symbol(teamMark(team), { transform: `translate(${left - 13},${y(player)}) scale(0.6)` }),
    ]),
    starts.map((turn) => [
      svg("path", { class: "tc-rule", d: `M${places.get(turn) - gap / 2},0 V${floor + 30}` }),
      svg(
        "text",
        {
          class: "tc-role",
          x: Math.min(places.get(turn) - gap / 2 + 3, width - (starts.length > 3 ? 16 : 48)),
          y: floor + 28,
        },
        `${starts.length > 3 ? "" : "round "}${sheet.lines[turn].round}`,
      ),
    ]),
    svg("text", { class: "tc-role", x: left - 8, y: floor + 14, "text-anchor": "end" }, "ref"),
    starts.length > 3 && svg("text", { class: "tc-role", x: left - 8, y: floor + 28, "text-anchor": "end" }, "round"),
    turns.map((turn, index) => {
      const { who, ref } = sheet.lines[turn],
        every = Math.ceil(refWidth / gap);
      return [
        rows.has(who) &&
          !steps.has(turn) &&
          svg("circle", { class: "tc-other", cx: places.get(turn), cy: y(who), r: 1.5 }),
        index % every === Math.floor(Math.min(every, turns.length) / 2) &&
          svg(
            "text",
            {
              class: "tc-role",
              x: Math.min(places.get(turn), width - refWidth / 2),
              y: floor + 14,
              "text-anchor": "middle",
            },
            ref,
          ),
      ];
    }),
    links.map(({ from, to, line, down }) => {
      const legs = [`H${places.get(to.step)}`, `V${y(to.player)}`];
      const d = `M${point(from)} ${(down ? legs.toReversed() : legs).join(" ")}`;
      return svg("path", { class: `tc-link-line ${markClasses(line)} ${ahead(to.step)}`, d });
    }),
    marks
      .filter((mark) => rows.has(mark.player))
      .map((mark) => {
        const words = `${mark.player} ${mark.label}, at ${sheet.lines[mark.step].ref}`;
        return svg(
          "g",
          {
            class: `tc-point ${ahead(mark.step)}`,
            transform: `translate(${point(mark)})`,
            ...pressable(`mark ${mark.step} ${mark.symbols}`, words, () => game.jump(mark.step)),
            tabindex: -1,
          },
          svg("title", {}, words),
          svg("circle", { class: "tc-reach", r: 8 }),
          mark.symbols.map((own) => symbol(own)),
        );
      }),
  );
  const teams = hasTeams ? sheet.players.map(({ team }) => teamMark(team)) : [];
  const teamKeys = [...new Set(teams)].map((team) =>
    h("span", { class: "tc-small" }, icon(team), `${team} (by a name)`),
  );
  return [chart, legend([...marks.flatMap((mark) => mark.symbols), ...links.map((link) => link.line)], teamKeys)];
}

/** The one that was chosen, or else the largest of those nearest to the present step. */
function nearest(items, id, step) {
  const distance = ({ marks }) => Math.min(...marks.map((mark) => Math.abs(mark.step - step)));
  return (
    items.find((item) => item.id === id) ??
    items.toSorted((a, b) => distance(a) - distance(b) || b.marks.length - a.marks.length)[0]
  );
}

// Avalon's quests as they stand at the present step.

function questsAt({ lines, parties }, step) {
  const quests = [{ rejected: 0 }];
  lines.slice(0, step + 1).forEach((line, index) => {
    const open = quests.at(-1);
    if (line.proposal?.members) Object.assign(open, { members: line.proposal.members, step: index });
    if (line.outcome === "rejected" && open.members)
      Object.assign(open, { members: null, rejected: open.rejected + 1 });
    if (!line.quest) return;
    Object.assign(open, line.quest, { step: index });
    quests.push({ rejected: 0 });
  });
  if (quests.at(-1).step === undefined) quests.pop();
  const length = Math.max(quests.length, parties.length);
  return Array.from({ length }, (_, index) => ({ size: parties[index], ...quests[index] }));
}

function questTrack(game) {
  return questsAt(game.sheet, game.step).map(({ size, result, members, fails, rejected, step }, index) => {
    const state = result ?? (members ? "proposed" : size && `party of ${size}`);
    const details = [
      members?.join(", "),
      fails > 0 && counted(fails, "fail card"),
      rejected > 0 && `${rejected}\u00a0rejected`,
    ];
    return h(
      "div",
      {
        class: `tc-quest ${{ success: "tc-for", fail: "tc-against" }[result] ?? ""}`,
        ...(step === undefined ? {} : pressable(`quest ${index}`, null, () => game.jump(step))),
      },
      h("b", {}, `Quest ${index + 1}`),
      state && ` ${state}`,
      h("div", { class: "tc-role" }, details.filter(Boolean).join(" · ")),
    );
  });
}

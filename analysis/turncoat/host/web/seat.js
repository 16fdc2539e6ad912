// A player's page.

function gamePage(first) {
  const { role, team } = first.players.find(({ name }) => name === first.you);
  const parts = [talk(first), turnPanel(first), board(first)];
  const track = questTrack();
  const main = h("main", { class: "tc-game" }, parts);
  // A phone has room for the talk or the table. The turn is always in sight.
  const tabs = ["Talk", "Table"].map((name) => button(name, () => turnTo(name)));
  function turnTo(name) {
    main.dataset.shows = name;
    for (const tab of tabs) tab.setAttribute("aria-pressed", tab.textContent === name);
  }
  turnTo("Talk");
  const bar = h(
    "div",
    { class: "tc-bar" },
    heading(1, first.you, { class: "tc-title" }),
    chip(`${roleName(role)} · ${team}`, sideClass(team)),
    h("div", { class: "tc-tabs" }, tabs),
  );
  stage.replaceChildren(h("header", {}, bar, track), main);
  speak(first.briefing);
  return (view) => {
    track.show(view.quests, view.doing?.quest);
    for (const one of parts) one.show(view);
  };
}

function plainPage(first) {
  const node = part(
    h("div", { class: "tc-stage" }),
    { consent: consentPage, lobby: lobbyPage, gone: gonePage }[first.stage],
  );
  stage.replaceChildren(node);
  document.title = "Avalon";
  return ({ now, ...view }) => node.show(view) && node.querySelector("h1").focus();
}

let page = {};
follow((view) => {
  // Lines that are shown already are kept, unless the server's game has gone back.
  if (page.stage !== view.stage || view.lines?.length < page.lines) {
    refusal.textContent = "";
    page = { stage: view.stage, show: (view.stage === "game" ? gamePage : plainPage)(view) };
  }
  page.lines = view.lines?.length;
  page.show(view);
});

// Before the game: consent, a name, and how to play.

const howToPlay = () =>
  h(
    "ol",
    { class: "tc-steps" },
    [
      "Everyone has a secret role, and is good or evil. The evil are fewer, and hide among the good.",
      "A leader proposes a party for a quest. Each player speaks in turn, and the leader may then change it.",
      "Everyone votes on the party. If it is rejected, the next leader proposes another.",
      "Each member of an approved party plays a secret card. Only the evil can make the quest fail.",
      "Three failed quests win for evil. Three successes win for good, unless evil then names Merlin.",
    ].map((step) => h("li", {}, step)),
  );

const sheet = (title, ...body) => h("main", { class: "tc-sheet" }, h("div", {}, heading(1, title), body));

function consentPage({ consent, longest }) {
  const agreed = h("input", { type: "checkbox", required: true });
  const name = h("input", {
    type: "text",
    required: true,
    maxlength: longest,
    autocomplete: "off",
    "aria-describedby": "on-names",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    ask({ do: "join", name: name.value, consent: agreed.checked });
  };
  return sheet(
    "A game of Avalon, for research",
    h("p", { class: "tc-consent" }, consent),
    h(
      "form",
      { onsubmit },
      h("label", { class: "tc-option" }, agreed, "I have read this, and agree to take part"),
      h("label", { class: "tc-field" }, "Your name at the table", name),
      h(
        "p",
        { class: "tc-note", id: "on-names" },
        "Make one up. The other players see it, and it stays in the record.",
      ),
      h("button", { class: "tc-primary" }, "Join"),
    ),
  );
}

const lobbyPage = ({ you, joined, people }) =>
  sheet(
    `Welcome, ${you}`,
    h("p", { class: "tc-card" }, `Joined: ${joined} of ${people}. The researcher will start the game.`),
    heading(2, "How to play"),
    howToPlay(),
    heading(2, "Your private notes"),
    h(
      "p",
      {},
      "You can label what each of your messages tries to do, and note who you think holds which role. No player sees either.",
    ),
    h("p", {}, "Each turn has a timer. If you lose this page, open your link again."),
  );

const gonePage = () => sheet("Your seat has been given to an agent", h("p", {}, "Thank you. You can close this page."));

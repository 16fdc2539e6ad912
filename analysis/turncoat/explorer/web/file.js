// As a file, the page holds all that it needs, and its address says where the reader is.

const writes = [];
let lateWrite;

/** The history keeps the step as well, since several lines can have one ref. */
function remember(place, isNew) {
  clearTimeout(lateWrite);
  // Browsers stop heeding a page that writes its address too often, as it would for a key that is held down.
  while (writes[0] < Date.now() - 10_000) writes.shift();
  if (writes.length >= 80 && !isNew) return (lateWrite = setTimeout(() => remember(place, false), 250));
  writes.push(Date.now());
  history[isNew ? "pushState" : "replaceState"]({ step: place.step }, "", addressOf(place, held.start.view));
}

const app = new App({
  ask: (what, given) => (what === "games" ? heldGames(given) : heldSheet(given)),
  has: (id) => held.games.some((row) => row.game_id === id),
  only,
  remember,
  link: (place) => ({
    advice: "The part from # works with any copy of this file.",
    text: location.href.split("#")[0] + addressOf(place, held.start.view),
  }),
  banner: only
    ? `This file holds only what ${only === "public" ? "every living player" : only.slice(7)} learned, up to the end of each game.`
    : "This file holds every secret of its games: roles, private messages, reasoning and beliefs. Switching the view only hides them.",
});

function followAddress() {
  clearTimeout(lateWrite);
  app.visit(location.hash ? { ...placeOf(location.hash, held.start.view), ...history.state } : held.start);
}

app.node.classList.add("tc-page");
document.body.append(app.node);
app.focus();
addEventListener("popstate", followAddress);
followAddress();

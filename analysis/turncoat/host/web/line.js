// The line to the server, and what both pages share. The page's own address is its key.

const root = document.querySelector(".tc");
const banner = h("p", { class: "tc-banner", role: "status" });
const refusal = h("p", { class: "tc-refusal", role: "alert" });
const voice = h("div", { class: "tc-unseen", "aria-live": "polite" });
const stage = h("div", { class: "tc-stage" });
root.replaceChildren(banner, refusal, stage, voice);
keepFocusIn(root);

const DISPLACED = 4000;
// The server sends something every ten seconds.
const LONGEST_SILENCE = 25_000;
let serverIsAhead = 0;
const titled = (word) => word[0].toUpperCase() + word.slice(1);
const listed = (names) => new Intl.ListFormat("en-GB").format(names);
const heading = (level, words, attributes) => h(`h${level}`, { tabindex: -1, ...attributes }, words);

/** Calls `show` with each view, and comes back by itself after any break. */
function follow(show) {
  let socket, watchdog, pause;
  const later = (action, wait) => (clearTimeout(watchdog), (watchdog = setTimeout(action, wait)));
  const hangUp = () => socket && ((socket.onmessage = socket.onclose = null), socket.close());
  async function lost(event) {
    hangUp();
    clearTimeout(watchdog);
    if (event?.code === DISPLACED)
      return void (banner.textContent = "This link is open in too many tabs. Reload to use this one.");
    later(open, (pause = Math.min(2 * (pause || 125), 2000)));
    const reply = pause === 2000 && (await fetch(location.pathname, { method: "HEAD" }).catch(() => null));
    const words =
      reply?.status === 404 ? "This link no longer works. Ask the researcher." : "No connection. Trying again…";
    if (pause && banner.textContent !== words) banner.textContent = words;
  }
  function open() {
    hangUp();
    socket = new WebSocket(`${location.protocol.replace("http", "ws")}//${location.host}${location.pathname}`);
    later(lost, LONGEST_SILENCE);
    socket.onclose = lost;
    socket.onmessage = ({ data }) => {
      later(lost, LONGEST_SILENCE);
      if (!data) return;
      const view = JSON.parse(data);
      if (pause) refusal.textContent = "";
      [pause, banner.textContent, serverIsAhead] = [0, "", view.now - Date.now() / 1000];
      show(view);
    };
  }
  addEventListener("online", open);
  open();
}

/** Whether the server took the request. If not, the page says why. */
async function ask(request) {
  refusal.textContent = "";
  try {
    const sending = { method: "POST", body: JSON.stringify(request), signal: AbortSignal.timeout?.(10_000) };
    const reply = await fetch(location.pathname, sending);
    if (reply.ok) return true;
    // A proxy answers with a page of its own.
    if (reply.headers.get("content-type")?.startsWith("text/plain")) refusal.textContent = await reply.text();
  } catch {}
  refusal.textContent ||= "The server did not answer. Try again.";
  return false;
}

/** For a screen reader alone. */
function speak(words) {
  voice.append(h("p", {}, words));
  while (voice.children.length > 20) voice.firstChild.remove();
}

/** A node, and a function that redraws it only when its facts change, so that no news disturbs an open menu. */
function part(node, draw) {
  let drawn;
  node.show = (...facts) => {
    if (drawn === (drawn = JSON.stringify(facts))) return false;
    redraw(node, draw(...facts));
    return true;
  };
  return node;
}

function timer(onsecond) {
  const node = h("span", { class: "tc-timer", role: "timer", "aria-label": "Time left" });
  let clock, shown;
  const tick = () => {
    node.hidden = !clock;
    if (!clock) return;
    const gone = clock.since ? Math.max(0, Date.now() / 1000 + serverIsAhead - clock.since) : 0;
    const left = Math.max(0, Math.ceil(clock.left - gone));
    if (shown === (shown = left)) return;
    node.textContent = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
    node.classList.toggle("tc-against", left <= 10);
    onsecond?.(left);
  };
  setInterval(tick, 250);
  node.show = (face) => ((clock = face), tick());
  return node;
}

function whatGoesOn({ act, who }) {
  const names = listed(who);
  return (
    {
      propose: `${names} is choosing a party`,
      speak: `${names} is speaking`,
      revise: `${names} is settling the party`,
      vote: `${names} ${who.length > 1 ? "have" : "has"} yet to vote`,
      quest: "The party is on its quest",
      assassinate: "Evil is naming Merlin",
    }[act] ?? "Everyone is answering a private question"
  );
}

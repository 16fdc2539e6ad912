// In a notebook, the page asks the kernel for what it needs. The address belongs to Jupyter.

const NO_KERNEL =
  "Python no longer knows this explorer: its kernel was restarted or shut down. Run this cell again. " +
  "Corrections that were saved are safe in their file.";

function render({ model, el }) {
  const pending = new Map(),
    prefix = Math.random().toString(36).slice(2),
    { labels } = model.get("start");
  let asked = 0,
    timer;
  const receive = ({ id, answer, error }) => {
    if (error) pending.get(id)?.reject(new Error(error));
    else pending.get(id)?.resolve(answer);
    pending.delete(id);
  };
  const ask = (what, given) =>
    new Promise((resolve, reject) => {
      const id = `${prefix}-${asked++}`;
      try {
        model.send({ id, ask: what, given });
        pending.set(id, { resolve, reject });
      } catch {
        reject(new Error(NO_KERNEL));
      }
    });
  // A notebook that is opened again must show no more than it did. So a change of view does not wait.
  const remember = (place) => {
    const keep = () => {
      try {
        model.set("start", { ...place, labels });
        model.save_changes();
      } catch {
        // Without a kernel there is nothing to come back to.
      }
    };
    clearTimeout(timer);
    if (place.view === model.get("start").view) timer = setTimeout(keep, 300);
    else keep();
  };
  const link = (place) => ({
    advice: "Run this in a cell, with your name for the corpus.",
    text: callOf(place, labels),
  });
  model.on("msg:custom", receive);
  const slow = "Waiting for Python. If the kernel has been restarted, run this cell again.";
  const app = new App({ ask, has: () => true, writes: true, slow, remember, link });
  // JupyterLab has commands for plain keys, which the attribute holds off. Its Ctrl+S and the like must still work.
  const share = (event) => app.node.toggleAttribute("data-lm-suppress-shortcuts", !isChord(event));
  addEventListener("keydown", share, true);
  el.append(app.node);
  app.visit(model.get("start"));
  return () => {
    model.off("msg:custom", receive);
    removeEventListener("keydown", share, true);
    clearTimeout(timer);
  };
}

export default { render };

// Two models side by side. The build has worded every verdict, and this only shows them.
"use strict";

(() => {
  const { byId, element } = onrecord;
  const STEP = 20;
  const chosen = (id) => byId(id).selectedOptions[0];
  onrecord.comparisons = new Map();

  async function load(state) {
    const addresses = ["a", "b"].map((side) => chosen(side).dataset.mistakes);
    const [, a, b] = await Promise.all([
      onrecord.loadScript(chosen("a").dataset.script),
      ...(addresses.every(Boolean) ? [state.a, state.b] : []).map((name, at) => onrecord.loadMistakes(name, addresses[at])),
    ]);
    return { pair: new Map(Object.entries(onrecord.comparisons.get(state.a))).get(state.b), mistakes: a && { a, b } };
  }

  function showTable(id, { tally, rows }) {
    if (!byId(id)) return;
    const number = (...words) => element("td", { className: "number" }, ...words);
    const lines = rows.map(([title, ours, theirs, difference, interval, winner]) => {
      const gap = number(difference, " ", element("span", { className: "interval" }, interval));
      const cells = [element("td", { className: "words" }, winner), number(ours), number(theirs), gap];
      return element("tr", {}, element("th", { scope: "row" }, title), ...cells);
    });
    byId(`${id}-tally`).textContent = tally;
    byId(id).replaceChildren(...lines);
  }

  /** The texts that one model alone gets right are the other's mistakes, less its own. */
  function showTexts(state, mistakes, side, other) {
    const [fold, own] = [byId(`only-${side}`), new Set(mistakes[side].ids)];
    const found = mistakes[other].shown.filter((_, place) => !own.has(mistakes[other].ids[place]));
    const listed = found.slice(0, Number(state[fold.id]) || STEP);
    const items = listed.map((one) => onrecord.mistakeItem(`${chosen(other).label}: ${one.heading}`, one.text));
    fold.querySelector("ol").replaceChildren(...items);
    fold.open ||= Boolean(state[fold.id]);
    fold.hidden = !found.length;
    const onclick = () => view.set({ [fold.id]: listed.length + STEP });
    Object.assign(fold.querySelector("button"), { onclick, hidden: listed.length === found.length });
  }

  function show(state, { pair, mistakes }) {
    [byId("same").hidden, byId("compared").hidden] = [Boolean(pair), !pair];
    if (!pair) return;
    for (const name of document.querySelectorAll("[data-title]")) name.textContent = chosen(name.dataset.title).label;
    [byId("verdict").textContent, byId("scores").textContent] = pair.findings[state.metric];
    byId("meaning").textContent = chosen("metric").dataset.meaning;
    byId("alone").textContent = pair.alone;
    showTable("classes", pair.classes);
    showTable("slices", pair.slices);
    if (!byId("texts")) return;
    [byId("texts").hidden, byId("no-texts").hidden] = [!mistakes, Boolean(mistakes)];
    if (!mistakes) return;
    showTexts(state, mistakes, "a", "b");
    showTexts(state, mistakes, "b", "a");
  }

  const others = { "only-a": "", "only-b": "" };
  const view = onrecord.view(byId("comparison"), { others, resets: Object.keys(others), load, show });
})();

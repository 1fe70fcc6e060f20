// Browsing a model's mistakes. The page holds the first few, and the rest load on demand.
"use strict";

(() => {
  const { byId, count } = onrecord;
  const form = byId("mistake-browser");
  if (!form) return;
  const STEP = 20;
  const chosen = () => byId("mistake-model").selectedOptions[0];
  const asBuilt = { items: [...byId("mistakes").children], words: byId("mistake-count").textContent };
  const hasMore = !byId("more-mistakes").disabled;

  async function load(state) {
    const isAsBuilt = !state.missed && !state.given && !state.slice && !state.shown && chosen().defaultSelected;
    return isAsBuilt ? null : onrecord.loadMistakes(state.mistakes, chosen().dataset.script);
  }

  function filtered(state, listing) {
    const holds = (values, wanted) => !wanted || values.includes(wanted);
    const matches = (one) =>
      holds(one.missed, state.missed) && holds(one.wrong, state.given) && holds(one.scopes, state.slice);
    const found = listing.shown.filter(matches);
    const withheld = listing.withheld.filter(matches).reduce((sum, one) => sum + one.count, 0);
    const listed = found.slice(0, Math.max(Number(state.shown) || 0, STEP));
    const items = listed.map((one) => onrecord.mistakeItem(one.heading, one.text));
    const hasMore = items.length < found.length;
    const rest = withheld && !hasMore ? ". The local copy has the rest." : "";
    return { items, hasMore, words: `${count(items.length)} of ${count(found.length + withheld)} shown${rest}` };
  }

  function show(state, listing) {
    const list = listing ? filtered(state, listing) : { ...asBuilt, hasMore };
    byId("mistakes").replaceChildren(...list.items);
    byId("mistake-count").textContent = list.words;
    byId("more-mistakes").disabled = !list.hasMore;
    byId("mistakes-csv")?.setAttribute("href", onrecord.root + chosen().dataset.csv);
  }

  const view = onrecord.view(form, { others: { shown: "" }, resets: ["shown"], load, show });
  byId("more-mistakes").addEventListener("click", () => view.set({ shown: byId("mistakes").children.length + STEP }));
})();

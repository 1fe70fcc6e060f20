// Browsing a model's mistakes. The texts load only when someone asks for more.
"use strict";

(() => {
  const { byId, element } = onrecord;
  const form = byId("mistake-filter");
  if (!form) return;
  const STEP = 20;
  let loading;
  let most = byId("mistakes").children.length;

  async function show() {
    await (loading ??= onrecord.loadScript("mistakes.js"));
    const [model, label, slice] = ["model", "class", "slice"].map((n) => byId(`mistake-${n}`).value);
    const found = onrecord.mistakes
      .get(model)
      .filter((one) => (!label || one.label === label) && (!slice || one.scopes.includes(slice)));
    const items = found.slice(0, most).map((one) => {
      const heading = element("p", { className: "meta" }, one.heading);
      return element("li", {}, heading, element("blockquote", { dir: "auto" }, one.text));
    });
    byId("mistakes").replaceChildren(...items);
    byId("mistake-count").textContent = `${items.length} of ${found.length} shown`;
    byId("more-mistakes").disabled = items.length === found.length;
  }

  form.addEventListener("change", () => {
    most = STEP;
    show();
  });
  byId("more-mistakes").addEventListener("click", () => {
    most += STEP;
    show();
  });
})();

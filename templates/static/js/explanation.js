// Why the detector answered as it did: what each token contributed.
"use strict";

(() => {
  const { byId, element, quoted, study } = onrecord;
  const DEPTHS = 6;
  const marked = byId("marked");
  const name = (label) => quoted(study.classes[label]);
  const signed = (value) => `${value < 0 ? "" : "+"}${value.toFixed(2)}`;
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  let [current, directions] = [null, []];

  /** Shares each feature's push among its tokens. Returns what belongs to no token. */
  function attribute(features, weightOf) {
    let wholeText = 0;
    for (const feature of features) {
      const push = feature.value * weightOf(feature.place);
      const count = sum(feature.tokens.map((tokens) => tokens.length));
      if (!count) wholeText += push;
      for (const tokens of feature.tokens) {
        for (const token of tokens) token.push = (token.push ?? 0) + push / count;
      }
    }
    return wholeText;
  }

  /** Changes only what differs, since laying out thousands of new marks would lag the typing. */
  function mark(paragraph, original, tokens, strongest) {
    const set = (target, property, value) => target[property] === value || (target[property] = value);
    let gap = paragraph.firstChild;
    let done = 0;
    for (const { from, to, push } of tokens.filter((token) => token.push)) {
      if (!gap.nextSibling) paragraph.append(element("mark", {}, ""), "");
      const shaded = gap.nextSibling;
      const depth = Math.ceil(DEPTHS * (Math.abs(push) / strongest));
      set(gap, "data", original.slice(done, from));
      set(shaded.firstChild, "data", original.slice(Math.max(from, done), to));
      set(shaded, "className", `${push > 0 ? "towards" : "against"} depth-${depth}`);
      shaded.contribution = push;
      done = Math.max(done, to);
      gap = shaded.nextSibling;
    }
    set(gap, "data", original.slice(done));
    while (gap.nextSibling) gap.nextSibling.remove();
  }

  function point(shaded) {
    current?.removeAttribute("aria-current");
    current = shaded;
    current?.setAttribute("aria-current", "true");
    const push = current?.contribution;
    byId("contribution").textContent = current
      ? `${quoted(current.textContent)} adds ${signed(push)}, ${directions[Number(push < 0)]}.`
      : "Point at a token, tap it, or step through them with the arrow keys, to see its part.";
  }

  /** Sets a class against its rival or, of several labels, one against its absence. */
  onrecord.explain = (pipeline, { features, label, rival }, texts, originals) => {
    const lead = (of) => of(label) - (rival === null ? 0 : of(rival));
    const wholeText = attribute(features, (place) => lead((one) => pipeline.weight(one, place)));
    const pushes = texts.flat().map((token) => token.push ?? 0);
    const strongest = pushes.reduce((most, push) => Math.max(most, Math.abs(push)), 0);
    while (marked.children.length < texts.length) marked.append(element("p", { dir: "auto" }, ""));
    texts.forEach((tokens, place) => mark(marked.children[place], originals[place], tokens, strongest));
    directions = [`towards ${name(label)}`, rival === null ? `away from ${name(label)}` : `towards ${name(rival)}`];
    [byId("towards").textContent, byId("against").textContent] = directions;
    point(null);
    const parts = [
      ["Before reading anything", lead((one) => pipeline.start(one))],
      [`Tokens ${directions[0]}`, sum(pushes.filter((push) => push > 0))],
      [`Tokens ${directions[1]}`, sum(pushes.filter((push) => push < 0))],
      ...(wholeText ? [["Overlap and length", wholeText]] : []),
    ];
    const whole = rival === null ? `Score for ${name(label)}` : `${name(label)} over ${name(rival)}`;
    const rows = [...parts, [whole, sum(parts.map((part) => part[1]))]].map(([part, value]) => {
      const cell = element("td", { className: "number" }, signed(value));
      return element("tr", {}, element("th", { scope: "row" }, part), cell);
    });
    byId("sum").replaceChildren(...rows);
  };

  for (const type of ["pointerover", "click"]) {
    marked.addEventListener(type, ({ target }) => target.contribution && point(target));
  }
  marked.addEventListener("keydown", (event) => {
    const [step, marks] = [{ ArrowRight: 1, ArrowLeft: -1 }[event.key], [...marked.querySelectorAll("mark")]];
    if (!step || !marks.length || event.altKey || event.metaKey) return;
    event.preventDefault();
    const from = current ? marks.indexOf(current) : Math.min(-step, 0);
    point(marks.at((from + step) % marks.length));
    current.scrollIntoView({ block: "nearest" });
  });
})();

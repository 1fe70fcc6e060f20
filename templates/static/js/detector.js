// The detector: the answer, how far to trust it, and what each token contributed.
"use strict";

(() => {
  const { byId, element, percent, quoted, study } = onrecord;
  const boxes = [...document.querySelectorAll("textarea")];
  const copies = boxes.map(() => element("p", { dir: "auto" }, ""));
  const output = byId("answer");
  const DEPTHS = 6;
  const name = (label) => quoted(study.classes[label]);
  const signed = (value) => `${value < 0 ? "" : "+"}${value.toFixed(2)}`;

  function say(id, words) {
    byId(id).textContent = words;
    byId(id).hidden = !words;
  }

  /** The label given, and the class whose probability is reported with its nearest rival. */
  function decide(pipeline, texts) {
    const { features, classes } = onrecord.classify(pipeline, texts);
    const shown = classes.find((one) => one.label === study.positive) ?? classes[0];
    const rival = classes.find((one) => one !== shown).label;
    const isBelow = pipeline.threshold !== null && shown.probability < pipeline.threshold;
    return { features, rival, given: isBelow ? rival : shown.label, ...shown };
  }

  function showAnswer(pipeline, answer) {
    output.dataset.label = study.classes[answer.given];
    output.dataset.probability = answer.probability;
    const chance = study.positive === null ? "Probability" : `Probability of ${name(answer.label)}`;
    const label = element("strong", {}, name(answer.given));
    output.replaceChildren("Labelled ", label, `. ${chance}: ${percent(answer.probability)}.`);
    const gauge = byId("gauge");
    gauge.className = `gauge ${answer.given === answer.label ? "towards" : "against"}`;
    gauge.style.setProperty("--probability", `${100 * answer.probability}%`);
    gauge.style.setProperty("--threshold", `${100 * pipeline.threshold}%`);
    gauge.querySelector(".mark").hidden = pipeline.threshold === null;
    gauge.querySelector(".mark span").textContent = `threshold ${percent(pipeline.threshold ?? 0)}`;
  }

  function caution(pipeline, tokens) {
    const known = tokens.filter((token) => pipeline.blocks[0].places?.has(token.text)).length;
    if (pipeline.usualKnownShare && known < 0.6 * pipeline.usualKnownShare * tokens.length) {
      const share = `${known} of its ${tokens.length} tokens`;
      return `This is unlike the training texts: the model knows ${share}. Do not rely on the answer.`;
    }
    const isShort = tokens.length < study.shortest;
    return isShort ? "This is shorter than nearly every training text. Do not rely on the answer." : "";
  }

  /** Shares each feature's push among its tokens. Returns what belongs to no token. */
  function attribute(pipeline, answer) {
    const [ours, theirs] = [pipeline.steps(answer.label), pipeline.steps(answer.rival)];
    let wholeText = 0;
    for (const feature of answer.features) {
      const push = pipeline.scale * feature.value * (ours[feature.place] - theirs[feature.place]);
      const count = feature.tokens.reduce((sum, tokens) => sum + tokens.length, 0);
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

  function explain(pipeline, answer, texts) {
    const wholeText = attribute(pipeline, answer);
    const pushes = texts.flat().map((token) => token.push ?? 0);
    const strongest = pushes.reduce((most, push) => Math.max(most, Math.abs(push)), 0);
    texts.forEach((tokens, place) => mark(copies[place], boxes[place].value, tokens, strongest));
    say("towards", `towards ${name(answer.label)}`);
    say("against", `towards ${name(answer.rival)}`);
    const sum = (values) => values.reduce((total, value) => total + value, 0);
    const parts = [
      ["Before reading anything", pipeline.start(answer.label) - pipeline.start(answer.rival)],
      [`Tokens towards ${name(answer.label)}`, sum(pushes.filter((push) => push > 0))],
      [`Tokens towards ${name(answer.rival)}`, sum(pushes.filter((push) => push < 0))],
      ...(wholeText ? [["Overlap and length", wholeText]] : []),
    ];
    parts.push([`${name(answer.label)} over ${name(answer.rival)}`, sum(parts.map((p) => p[1]))]);
    const rows = parts.map(([part, value]) => {
      const cell = element("td", { className: "number" }, signed(value));
      return element("tr", {}, element("th", { scope: "row" }, part), cell);
    });
    byId("sum").replaceChildren(...rows);
  }

  async function update() {
    const hasLength = study.models.some((model) => model.name === "length");
    const [byLength] = hasLength ? await onrecord.load("length") : [];
    const pipeline = await onrecord.chosen();
    const texts = boxes.map((box) => onrecord.tokenise(box.value));
    const tokens = texts.flat();
    byId("gauge").hidden = byId("explanation").hidden = !tokens.length;
    say("caution", "");
    say("by-length", "");
    if (!tokens.length) {
      delete output.dataset.label;
      delete output.dataset.probability;
      output.textContent = "There is nothing to judge yet. Type or paste a text.";
      return;
    }
    const answer = decide(pipeline, texts);
    showAnswer(pipeline, answer);
    say("caution", caution(pipeline, tokens));
    explain(pipeline, answer, texts);
    if (!byLength) return;
    const guess = decide(byLength, texts);
    const chance = `${percent(guess.probability)} for ${name(guess.label)}`;
    say("by-length", `From its length alone, the baseline would say ${name(guess.given)} (${chance}).`);
  }

  const refresh = () => update().catch(() => (output.textContent = "The model could not be loaded."));
  byId("marked").append(...copies);
  byId("marked").addEventListener("pointerover", ({ target }) => {
    if (target.contribution) target.title = signed(target.contribution);
  });
  byId("detector").addEventListener("input", refresh);
  for (const box of boxes) box.addEventListener("focus", refresh, { once: true });
  for (const button of document.querySelectorAll("[data-texts]")) {
    button.addEventListener("click", () => {
      JSON.parse(button.dataset.texts).forEach((text, place) => (boxes[place].value = text));
      refresh();
    });
  }
})();

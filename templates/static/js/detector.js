// The detector: the answer, and how far to trust it.
"use strict";

(() => {
  const { byId, element, joined, percent, quoted, study } = onrecord;
  const boxes = [...document.querySelectorAll("textarea")];
  const output = byId("answer");
  const NEAREST = 8;
  const UNLIKE = 0.6; // of the usual share of known tokens
  const name = (label) => quoted(study.classes[label]);
  const names = (labels) => joined(labels.map(name));

  function say(id, words) {
    byId(id).textContent = words;
    byId(id).hidden = !words;
  }

  /** The label given, and the class whose probability is reported with its nearest rival. */
  function decideOne(pipeline, classes) {
    const shown = classes.find((one) => one.label === study.positive) ?? classes[0];
    const rival = classes.find((one) => one !== shown).label;
    const isBelow = pipeline.threshold !== null && shown.probability < pipeline.threshold;
    return { rival, given: [isBelow ? rival : shown.label], ...shown };
  }

  /** The labels that reach their thresholds, then the rest by how near they come. */
  function decideSeveral(pipeline, classes, asked) {
    const labels = classes.map((one) => ({ ...one, threshold: pipeline.labelThresholds[one.label] }));
    for (const one of labels) one.isGiven = one.probability >= one.threshold;
    const nearness = (one) => (one.isGiven ? 1 + one.probability : one.probability / one.threshold);
    labels.sort((a, b) => nearness(b) - nearness(a));
    const shown = labels.find((one) => study.classes[one.label] === asked) ?? labels[0];
    return { labels, rival: null, given: labels.filter((one) => one.isGiven).map((one) => one.label), ...shown };
  }

  function decide(pipeline, texts, asked) {
    const { features, classes } = onrecord.classify(pipeline, texts);
    return { features, ...(study.isMultilabel ? decideSeveral : decideOne)(pipeline, classes, asked) };
  }

  function fill(gauge, isGiven, probability, threshold) {
    gauge.className = `gauge ${isGiven ? "towards" : "against"}`;
    gauge.style.setProperty("--probability", `${100 * probability}%`);
    gauge.style.setProperty("--threshold", `${100 * Math.min(threshold, 1)}%`);
  }

  function showOne(pipeline, answer) {
    const chance = study.positive === null ? "Probability" : `Probability of ${name(answer.label)}`;
    const label = element("strong", {}, names(answer.given));
    output.replaceChildren("Labelled ", label, `. ${chance}: ${percent(answer.probability)}.`);
    const gauge = byId("gauge");
    fill(gauge, answer.given[0] === answer.label, answer.probability, pipeline.threshold);
    gauge.querySelector(".mark").hidden = pipeline.threshold === null;
    gauge.querySelector(".mark span").textContent = `threshold ${percent(pipeline.threshold ?? 0)}`;
  }

  function labelRow({ label, probability, threshold, isGiven }, isExplained) {
    const row = byId("label-row").content.firstElementChild.cloneNode(true);
    const [button, [, , chance, needed, verdict]] = [row.querySelector("button"), row.cells];
    Object.assign(row.dataset, { label: study.classes[label], probability });
    row.classList.toggle("given", isGiven);
    button.textContent = study.classes[label];
    button.setAttribute("aria-pressed", isExplained);
    fill(row.querySelector(".gauge"), isGiven, probability, threshold);
    chance.textContent = percent(probability);
    needed.textContent = threshold > 1 ? "never" : percent(threshold);
    verdict.textContent = isGiven ? "yes" : "no";
    return row;
  }

  function showSeveral(answer, showsAll) {
    const { labels, given } = answer;
    if (given.length) output.replaceChildren("Labelled ", element("strong", {}, names(given)), ".");
    else output.replaceChildren(element("strong", {}, "No label"), " reaches its threshold.");
    const most = Math.max(NEAREST, given.length);
    const shown = labels.filter((one, place) => showsAll || place < most || one.label === answer.label);
    byId("labels").replaceChildren(...shown.map((one) => labelRow(one, one.label === answer.label)));
    byId("all-labels").hidden = labels.length <= most;
    byId("all-labels").textContent = showsAll ? "Show only the nearest" : `Show all ${labels.length} labels`;
  }

  function caution(pipeline, texts) {
    if (texts.some((tokens) => !tokens.length)) return "One of the texts is empty.";
    const [tokens, { places }] = [texts.flat(), pipeline.blocks[0]];
    const known = tokens.filter(({ text }) => ["", "both: ", "one: "].some((how) => places?.has(how + text))).length;
    if (known < UNLIKE * (pipeline.usualKnownShare ?? 0) * tokens.length) {
      return `This is unlike the training texts: the model knows ${known} of its ${tokens.length} tokens.`;
    }
    return tokens.length < study.shortest ? "This is shorter than nearly every training text." : "";
  }

  function clear() {
    delete output.dataset.label;
    delete output.dataset.probability;
  }

  function show(state, [pipelines, byLength]) {
    const pipeline = onrecord.forDomain(pipelines, state.domain);
    const originals = boxes.map((box) => box.value);
    const texts = originals.map(onrecord.tokenise);
    byId("evidence").hidden = byId("explanation").hidden = !texts.flat().length;
    if (!texts.flat().length) {
      output.textContent = "There is nothing to judge yet. Type or paste a text.";
      return;
    }
    const answer = decide(pipeline, texts, state.label);
    const inOrder = answer.given.toSorted((a, b) => a - b).map((label) => study.classes[label]);
    Object.assign(output.dataset, { label: inOrder.join(study.labelSeparator), probability: answer.probability });
    if (study.isMultilabel) showSeveral(answer, state.labels === "all");
    else showOne(pipeline, answer);
    const doubt = caution(pipeline, texts);
    say("caution", doubt && `${doubt} Do not rely on the answer.`);
    onrecord.explain(pipeline, answer, texts, originals);
    if (!byLength) return;
    const guess = decide(byLength[0], texts);
    const chance = study.isMultilabel ? "" : ` (${percent(guess.probability)} for ${name(guess.label)})`;
    const { length } = guess.given;
    const said = length > NEAREST ? `${length} labels` : names(guess.given) || "no label";
    say("by-length", `From its length alone, the baseline would give it ${said}${chance}.`);
  }

  // The page holds as much of the first model as its opening text needs. The rest can wait.
  const opening = byId("opening") && onrecord.revive(JSON.parse(byId("opening").textContent));
  function modelFor(name) {
    const isOpening = name === study.models[0].name && boxes.every((box) => box.value === box.defaultValue);
    return (isOpening && opening) || onrecord.load(name);
  }

  const hasLength = study.models.some((model) => model.name === "length");
  const view = onrecord.view(byId("detector"), {
    others: { label: "", labels: "" },
    load: (state) => Promise.all([modelFor(state.model), hasLength && onrecord.load("length")]),
    clear,
    show,
  });

  /** The note on where a text came from holds only until it is edited. */
  function textChanged(isOffered) {
    byId("provenance")?.classList.toggle("edited", !isOffered);
    view.refresh();
  }
  for (const box of boxes) {
    box.addEventListener("input", () => textChanged(false));
    // A head start. If it fails, the first key that is typed tries again and says so.
    box.addEventListener("focus", () => onrecord.load(view.state.model).catch(() => {}));
  }
  for (const button of document.querySelectorAll("[data-texts]")) {
    button.addEventListener("click", () => {
      JSON.parse(button.dataset.texts).forEach((text, place) => (boxes[place].value = text));
      textChanged(true);
    });
  }
  byId("all-labels")?.addEventListener("click", () => view.set({ labels: view.state.labels ? "" : "all" }));
  byId("labels")?.addEventListener("click", async ({ target }) => {
    if (!target.matches("button")) return;
    await view.set({ label: target.textContent });
    byId("labels").querySelector("[aria-pressed=true]").focus();
  });
})();

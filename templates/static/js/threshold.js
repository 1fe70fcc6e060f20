// What would happen to 1,000 texts at another threshold or prevalence.
"use strict";

(() => {
  const { byId, count, percent, quoted } = onrecord;
  const form = byId("explorer");
  if (!form) return;
  const data = JSON.parse(byId("explorer-data").textContent);
  const [threshold, prevalence] = [byId("threshold-slider"), byId("prevalence-slider")];

  function fill(id, texts, ofClass) {
    byId(id).textContent = count(texts);
    byId(id).style.setProperty("--share", texts / ofClass);
  }

  function place(slider, value, id, words) {
    slider.value = value;
    slider.setAttribute("aria-valuetext", words);
    byId(id).textContent = words;
  }

  /** The step nearest to a threshold. With none asked for, the model's own operating point. */
  function operatingPoint(asked) {
    if (Number.isNaN(asked) && data.own) return { step: data.start, ...data.own };
    const gaps = data.thresholds.map((value) => Math.abs(value - asked));
    const step = Number.isFinite(asked) ? gaps.indexOf(Math.min(...gaps)) : data.start;
    const words = data.thresholds[step].toFixed(data.places);
    return { step, words, recall: data.recall[step], falsePositiveRate: data.falsePositiveRate[step] };
  }

  function show(state) {
    const { step, words, recall, falsePositiveRate } = operatingPoint(parseFloat(state.threshold));
    const share = state.prevalence > 0 && state.prevalence < 1 ? Number(state.prevalence) : data.prevalence;
    const positives = Math.min(Math.max(Math.round(1000 * share), 1), 999);
    const negatives = 1000 - positives;
    const [caught, falseAlarms] = [positives * recall, negatives * falsePositiveRate].map(Math.round);
    place(threshold, step, "threshold-value", words);
    place(prevalence, positives, "prevalence-value", percent(share));
    fill("caught", caught, positives);
    fill("missed", positives - caught, positives);
    fill("false-alarms", falseAlarms, negatives);
    fill("cleared", negatives - falseAlarms, negatives);
    const flagged = share * recall + (1 - share) * falsePositiveRate;
    const precision = `Before that rounding, ${percent((share * recall) / flagged)} of its flags would be right.`;
    const isUnmeasured = recall && !falsePositiveRate;
    byId("explorer-words").textContent =
      `Of 1,000 texts, ${positives} would be ${quoted(data.positive)}. The model would catch about ` +
      `${caught} and miss ${positives - caught}, and wrongly flag ${falseAlarms} of the other ` +
      `${negatives}. ${flagged ? precision : ""}` +
      (isUnmeasured ? " That rests on no false alarm among the test rows; more texts may well hold some." : "");
  }

  const view = onrecord.view(form, { others: { threshold: "", prevalence: "" }, show });
  threshold.addEventListener("input", () => view.set({ threshold: data.thresholds[threshold.value] }));
  prevalence.addEventListener("input", () => view.set({ prevalence: prevalence.value / 1000 }));
  byId("explorer-reset").addEventListener("click", () => view.set(view.defaults));
})();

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

  function label(slider, id, words) {
    byId(id).textContent = words;
    slider.setAttribute("aria-valuetext", words);
  }

  function update() {
    const positives = prevalence.valueAsNumber;
    const negatives = 1000 - positives;
    const caught = Math.round(positives * data.recall[threshold.value]);
    const falseAlarms = Math.round(negatives * data.falsePositiveRate[threshold.value]);
    label(threshold, "threshold-value", data.thresholds[threshold.value].toFixed(3));
    label(prevalence, "prevalence-value", percent(positives / 1000));
    fill("caught", caught, positives);
    fill("missed", positives - caught, positives);
    fill("false-alarms", falseAlarms, negatives);
    fill("cleared", negatives - falseAlarms, negatives);
    const flags = caught + falseAlarms;
    byId("explorer-words").textContent =
      `Of 1,000 texts, ${positives} would be ${quoted(data.positive)}. The model would catch about ` +
      `${caught} and miss ${positives - caught}, and wrongly flag ${falseAlarms} of the other ` +
      `${negatives}. ${flags ? `So ${percent(caught / flags)} of its flags would be right.` : ""}`;
  }

  form.addEventListener("input", update);
  form.addEventListener("reset", () => setTimeout(update));
  update();
})();

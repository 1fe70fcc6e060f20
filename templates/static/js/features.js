// From tokens to features to probabilities, as the build computes them.
"use strict";

(() => {
  function runs(items, order, glue) {
    const found = [];
    for (let start = 0; start + order <= items.length; start++) {
      found.push(items.slice(start, start + order).join(glue));
    }
    return found;
  }
  const isPlaceholder = (word) => Object.values(onrecord.study.tokeniser.placeholders).includes(word);
  const letterRuns = (word, order) => (isPlaceholder(word) ? [] : runs([...` ${word} `], order, ""));

  // Each unit reports a term, the tokens that make it up, and how many occurrences those are.
  const UNITS = {
    words(texts, order, report) {
      const tokens = texts.flat();
      const terms = runs(tokens.map((token) => token.text), order, " ");
      terms.forEach((term, start) => report(term, tokens.slice(start, start + order), 1));
    },
    characters(texts, order, report) {
      for (const [word, tokens] of Map.groupBy(texts.flat(), (token) => token.text)) {
        for (const term of letterRuns(word, order)) report(term, tokens, tokens.length);
      }
    },
    pair(texts, order, report) {
      const sets = texts.map((tokens) => new Set(tokens.map((token) => token.text)));
      for (const [word, tokens] of Map.groupBy(texts.flat(), (token) => token.text)) {
        if (sets[0].has(word) + sets[1].has(word) !== order) continue;
        report(`${order === 2 ? "both" : "one"}: ${word}`, tokens, 1);
      }
    },
  };

  function termFeatures(block, texts) {
    block.places ??= new Map(block.names.map((name, place) => [name, place]));
    const found = new Map();
    for (const order of block.orders) {
      UNITS[block.unit](texts, order, (term, tokens, times) => {
        const place = block.places.get(term);
        if (place === undefined) return;
        if (!found.has(place)) found.set(place, { place, value: 0, tokens: [] });
        found.get(place).value += times;
        found.get(place).tokens.push(tokens);
      });
    }
    const features = [...found.values()];
    if (block.weighting === "presence") features.forEach((feature) => (feature.value = 1));
    if (block.weighting === "tfidf") {
      features.forEach((f) => (f.value = (1 + Math.log(f.value)) * block.idf[f.place]));
      const norm = Math.sqrt(features.reduce((sum, f) => sum + f.value ** 2, 0));
      features.forEach((feature) => (feature.value /= norm));
    }
    return features;
  }

  const MEASURES = {
    length: (texts) => ({ length: Math.log1p(texts.flat().length) }),
    overlap(texts) {
      const words = texts.map((tokens) => tokens.map((token) => token.text));
      const found = MEASURES.length(texts);
      const compare = (name, termsOf) => {
        const [one, other] = words.map((text) => new Set(termsOf(text)));
        const shared = one.intersection(other).size;
        const sizes = [one.size || 1, other.size || 1];
        found[`shared ${name}, of the shorter`] = shared / Math.min(...sizes);
        found[`shared ${name}, of the longer`] = shared / Math.max(...sizes);
      };
      for (const n of [1, 2, 3, 4]) compare(`${n}-word runs`, (text) => runs(text, n, " "));
      compare("3-letter runs", (text) => text.flatMap((word) => letterRuns(word, 3)));
      const numbers = words.map((text) => new Set(text.filter((word) => /^[0-9]/.test(word))));
      found["unmatched numbers"] = numbers[0].symmetricDifference(numbers[1]).size;
      found["length gap"] = Math.abs(Math.log1p(words[0].length) - Math.log1p(words[1].length));
      return found;
    },
  };

  function curveFeatures(block, texts) {
    const measures = MEASURES[block.family](texts);
    const ramps = block.knots.flatMap(([name, knots]) =>
      knots.slice(1).map((knot, step) => (measures[name] - knots[step]) / (knot - knots[step])),
    );
    return ramps.map((ramp, place) => {
      return { place, value: Math.min(Math.max(ramp, 0), 1) - 0.5, tokens: [] };
    });
  }

  function softmax(logits) {
    const highest = Math.max(...logits);
    const odds = logits.map((logit) => Math.exp(logit - highest));
    const total = odds.reduce((sum, one) => sum + one);
    return odds.map((one) => one / total);
  }

  /** One of several labels. `link` corrects its log-odds, by straight lines between knots. */
  function logistic(logit, link) {
    if (link) {
      const [knots, values] = link;
      const within = Math.min(Math.max(logit, knots[0]), knots.at(-1));
      const end = Math.max(knots.findIndex((knot) => knot >= within), 1);
      const share = (within - knots[end - 1]) / (knots[end] - knots[end - 1]);
      logit = values[end - 1] + share * (values[end] - values[end - 1]);
    }
    return 1 / (1 + Math.exp(-logit));
  }

  /** `texts` holds the tokens of each text column. Classes come back most probable first. */
  onrecord.classify = (pipeline, texts) => {
    const features = pipeline.blocks.flatMap((block) => {
      const found = (block.unit === "curves" ? curveFeatures : termFeatures)(block, texts);
      found.forEach((feature) => (feature.place += block.start));
      return found;
    });
    const logits = pipeline.present.map((label) =>
      features.reduce((total, f) => total + f.value * pipeline.weight(label, f.place), pipeline.start(label)),
    );
    const chances = onrecord.study.isMultilabel ? logits.map((logit) => logistic(logit, pipeline.link)) : softmax(logits);
    const classes = pipeline.present.map((label, place) => ({ label, probability: chances[place] }));
    return { features, classes: classes.sort((a, b) => b.probability - a.probability) };
  };
})();

// A model's weights for one class, as the columns and rows of a table.
"use strict";

(() => {
  const { count, quoted, study } = onrecord;
  const signed = (weight) => (weight > 0 ? "+" : "") + weight.toFixed(3);

  /** A measure's weight is earned bit by bit, between two of its values. */
  function rampsOf(block) {
    const brief = (value) => Number(value.toPrecision(3));
    return block.knots.flatMap(([name, knots]) => {
      const values = knots.map((knot) => (name === "length" ? Math.round(Math.expm1(knot)) : brief(knot)));
      return values.slice(1).map((value, step) => `${name}, from ${values[step]} to ${value}`);
    });
  }

  function namesOf(block) {
    if (block.unit === "curves") return rampsOf(block);
    return block.unit === "characters" ? block.names.map((name) => `[${name.replaceAll(" ", "␣")}]`) : block.names;
  }

  /** Each term's weight towards a class and, where there are two, away from the other. */
  function weightsOf(pipeline, label) {
    const isReversed = pipeline.isBinary && label === pipeline.present[0];
    const steps = pipeline.spread(isReversed ? pipeline.present[1] : label, "steps", 0);
    return steps.map((step) => (isReversed ? -1 : 1) * pipeline.scale * step || 0);
  }

  /** Texts and halves are not counted for a measure, nor for a term of no weight. */
  function rowsOf(pipeline, label) {
    const counted = pipeline.isBinary ? pipeline.present[1] : label;
    const [inside, agreeing] = ["inside", "agreeing"].map((field) => pipeline.spread(counted, field, null));
    const weights = weightsOf(pipeline, label);
    return pipeline.blocks.flatMap((block) =>
      namesOf(block).map((term, offset) => {
        const place = block.start + offset;
        const row = { term, weight: weights[place], inside: null, outside: null, agreeing: null };
        if (block.unit === "curves" || inside[place] === null) return row;
        const counts = [inside[place], pipeline.documentFrequency[place] - inside[place]];
        [row.inside, row.outside] = counted === label ? counts : counts.reverse();
        row.agreeing = agreeing[place];
        return row;
      }),
    );
  }

  function wordsFor(pipeline, label) {
    const ours = quoted(study.classes[label]);
    if (study.isMultilabel) return [`Towards ${ours}`, `Away from ${ours}`, `Texts with ${ours}`, "Texts without it"];
    const rivals = pipeline.present.filter((other) => other !== label);
    const theirs = rivals.length === 1 ? quoted(study.classes[rivals[0]]) : "other classes";
    return [`Towards ${ours}`, `Towards ${theirs}`, `Texts of ${ours}`, `Texts of ${theirs}`];
  }

  /** `beside` holds another model's title and pipelines, each of which gets a column. */
  onrecord.termTable = (pipeline, label, beside) => {
    const [towards, against, inside, outside] = wordsFor(pipeline, label);
    const rows = pipeline.present.includes(label) ? rowsOf(pipeline, label) : [];
    const columns = [
      { key: "term", title: "Term" },
      { key: "weight", title: "Weight", format: signed, isWeight: true },
      { key: "inside", title: inside, format: count },
      { key: "outside", title: outside, format: count },
      { key: "agreeing", title: "Halves that agree", format: (halves) => `${halves} of 2` },
    ];
    beside.pipelines.forEach((other, place) => {
      if (!other.present.includes(label)) return;
      const [key, weights] = [`beside-${place + 1}`, weightsOf(other, label)];
      const theirs = new Map(other.blocks.flatMap(namesOf).map((term, at) => [term, weights[at]]));
      for (const row of rows) row[key] = theirs.get(row.term) ?? null;
      const title = other.domain ? `${beside.title}: ${other.domain}` : beside.title;
      columns.push({ key, title, format: signed, isWeight: true });
    });
    return { towards, against, columns, rows };
  };
})();

// Loading the study's linear models on demand, and choosing one.
"use strict";

(() => {
  const { byId } = onrecord;
  const study = JSON.parse(byId("study").textContent);
  const received = new Map();

  /** The model for one domain, or for all of them. */
  class Pipeline {
    constructor(data) {
      Object.assign(this, data);
      let start = 0;
      for (const block of this.blocks) {
        block.start = start;
        start += block.names.length;
      }
      this.width = start;
    }

    /** Two classes share one column of weights. Several labels never do. */
    get isBinary() {
      return !study.isMultilabel && this.columns.length === 1;
    }

    /** A class's column, which is stored without its zeros. The first of two classes has none. */
    column(label) {
      const column = this.columns[this.present.indexOf(label) - this.isBinary];
      let feature = 0;
      if (column) column.places ??= Int32Array.from(column.gaps, (gap) => (feature += gap));
      return column;
    }

    /** One field of a class's column, for every feature. */
    spread(label, field, otherwise) {
      const [column, values] = [this.column(label), Array(this.width).fill(otherwise)];
      column?.places.forEach((feature, place) => (values[feature] = column[field][place]));
      return values;
    }

    /** What one unit of a feature adds to the calibrated log-odds of a class. */
    weight(label, feature) {
      const { places = [], steps } = this.column(label) ?? {};
      let [low, high] = [0, places.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (places[middle] < feature) low = middle + 1;
        else high = middle;
      }
      return places[low] === feature ? this.scale * steps[low] : 0;
    }

    /** The calibrated log-odds of a class before any feature is counted. */
    start(label) {
      const bias = this.isBinary ? [0, ...this.bias] : this.bias;
      return this.slope * bias[this.present.indexOf(label)] + this.offsets[label];
    }

    /** What one step adds to the calibrated log-odds. */
    get scale() {
      return this.slope * this.step;
    }
  }

  async function load(name) {
    const { address } = study.models.find((model) => model.name === name);
    await onrecord.loadScript(address);
    return received.get(name);
  }

  /** The pipeline for a domain, or else the first. The menu shows only if there is a choice. */
  function forDomain(pipelines, domain) {
    const [menu, names] = [byId("domain"), pipelines.map((pipeline) => pipeline.domain ?? "any other")];
    if (names.join("\n") !== [...menu.options].map((option) => option.value).join("\n")) {
      menu.replaceChildren(...names.map((name) => new Option(name, name)));
    }
    menu.selectedIndex = Math.max(names.indexOf(domain), 0);
    menu.parentElement.hidden = names.length < 2;
    return pipelines[menu.selectedIndex];
  }

  const revive = (pipelines) => pipelines.map((data) => new Pipeline(data));
  const receive = (name, pipelines) => received.set(name, revive(pipelines));
  Object.assign(onrecord, { study, revive, receive, load, forDomain });
})();

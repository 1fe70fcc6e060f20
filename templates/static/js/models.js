// Loading the study's linear models on demand, and choosing one.
"use strict";

(() => {
  const { byId } = onrecord;
  const study = JSON.parse(byId("study").textContent);
  const received = new Map();
  const loading = new Map();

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

    /** A column is stored without its zeros. This spreads one of its fields over all features. */
    spread(column, field) {
      const stored = this.columns[column];
      const values = new Int32Array(this.width);
      let feature = 0;
      stored.gaps.forEach((gap, place) => (values[(feature += gap)] = stored[field][place]));
      return values;
    }

    /** The steps towards a class. With two classes, those for the first are all zero. */
    steps(label) {
      this.dense ??= this.columns.map((_, column) => this.spread(column, "steps"));
      if (this.dense.length === 1) this.dense.unshift(new Int32Array(this.width));
      return this.dense[this.present.indexOf(label)];
    }

    /** The calibrated log-odds of a class before any feature is counted. */
    start(label) {
      const bias = this.bias.length === 1 ? [0, ...this.bias] : this.bias;
      return this.slope * bias[this.present.indexOf(label)] + this.offsets[label];
    }

    /** What one step adds to the calibrated log-odds. */
    get scale() {
      return this.slope * this.step;
    }
  }

  async function load(name) {
    const { address } = study.models.find((model) => model.name === name);
    if (!loading.has(name)) loading.set(name, onrecord.loadScript(address));
    await loading.get(name);
    return received.get(name);
  }

  /** Offers these choices in a menu, which hides when there is only one. */
  function offer(menu, titles) {
    if (titles.join("\n") !== [...menu.options].map((option) => option.label).join("\n")) {
      menu.replaceChildren(...titles.map((title, place) => new Option(title, place)));
    }
    menu.parentElement.hidden = titles.length < 2;
    return Number(menu.value);
  }

  /** The pipeline that the model and domain menus point to, once it has loaded. */
  async function chosen() {
    const name = byId("model").value;
    const pipelines = await load(name);
    if (name !== byId("model").value) return chosen();
    return pipelines[offer(byId("domain"), pipelines.map((pipeline) => pipeline.domain ?? "any other"))];
  }

  const receive = (name, pipelines) => received.set(name, pipelines.map((data) => new Pipeline(data)));
  Object.assign(onrecord, { study, receive, load, offer, chosen });
})();

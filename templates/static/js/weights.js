// The weights: the strongest as bars, and all of them a page at a time.
"use strict";

(() => {
  const { byId, count, element, quoted, study } = onrecord;
  const PAGE = 50;
  const STRONGEST = 12;
  const signed = (weight) => (weight === null ? "" : (weight > 0 ? "+" : "") + weight.toFixed(3));
  const view = { columns: [], rows: [], found: [], page: 0, sort: "weight", descending: true };

  function termsOf(pipeline) {
    const spelt = (block, name) => (block.unit === "characters" ? `[${name.replaceAll(" ", "␣")}]` : name);
    return pipeline.blocks.flatMap((block) => block.names.map((name) => spelt(block, name)));
  }

  /** Each term's weight towards a class and, where there are two, away from the other. */
  function weightsOf(pipeline, label) {
    const steps = pipeline.steps(label);
    const rival = pipeline.present.length === 2 && pipeline.steps(pipeline.present.find((k) => k !== label));
    return Array.from(steps, (step, place) => pipeline.scale * (step - (rival ? rival[place] : 0)));
  }

  function rowsOf(pipeline, label) {
    const isBinary = pipeline.present.length === 2;
    const column = isBinary ? 0 : pipeline.present.indexOf(label);
    const [inside, agreeing] = ["inside", "agreeing"].map((field) => pipeline.spread(column, field));
    const weights = weightsOf(pipeline, label);
    const rows = termsOf(pipeline).map((term, place) => {
      const counts = [inside[place], pipeline.documentFrequency[place] - inside[place]];
      if (isBinary && label === pipeline.present[0]) counts.reverse();
      return { term, weight: weights[place], inside: counts[0], outside: counts[1], agreeing: agreeing[place] };
    });
    return rows.filter((row) => isBinary || row.weight);
  }

  function drawBars(id, rows, largest) {
    const items = rows.map(({ term, weight }) => {
      const bar = element("span", { className: "bar", style: `--size: ${(100 * Math.abs(weight)) / largest}%` });
      return element("li", {}, element("bdi", { title: term }, term), bar, element("span", {}, signed(weight)));
    });
    byId(id).replaceChildren(...items);
  }

  function drawStrongest(ours, theirs) {
    const ranked = view.rows.toSorted((a, b) => b.weight - a.weight);
    const largest = Math.max(ranked[0]?.weight, -ranked.at(-1)?.weight);
    byId("for-heading").textContent = `Towards ${ours}`;
    byId("against-heading").textContent = `Towards ${theirs}`;
    drawBars("for", ranked.slice(0, STRONGEST).filter((row) => row.weight > 0), largest);
    drawBars("against", ranked.slice(-STRONGEST).reverse().filter((row) => row.weight < 0), largest);
  }

  function drawHeader() {
    const cells = view.columns.map(({ key, title }) => {
      const button = element("button", { type: "button", onclick: () => sortBy(key) }, title);
      const cell = element("th", { scope: "col", className: key === "term" ? "" : "number" }, button);
      cell.dataset.key = key;
      return cell;
    });
    byId("columns").replaceChildren(...cells);
  }

  function drawPage() {
    const first = view.page * PAGE;
    const shown = view.found.slice(first, first + PAGE);
    const rows = shown.map((row) => {
      const cells = view.columns.slice(1).map(({ key, format }) => {
        const tone = format === signed && row[key] ? (row[key] > 0 ? "towards" : "against") : "";
        return element("td", { className: `number ${tone}` }, format(row[key]));
      });
      return element("tr", {}, element("th", { scope: "row" }, element("bdi", {}, row.term)), ...cells);
    });
    byId("terms").replaceChildren(...rows);
    const range = `${count(first + 1)} to ${count(first + shown.length)} of ${count(view.found.length)} terms`;
    byId("shown").textContent = shown.length ? range : "No term matches.";
    byId("previous").disabled = !first;
    byId("next").disabled = first + PAGE >= view.found.length;
  }

  function search() {
    const wanted = byId("search").value.normalize("NFKC").trim().toLowerCase();
    view.found = view.rows.filter((row) => row.term.includes(wanted));
    const exact = view.found.findIndex((row) => row.term === wanted);
    if (exact > 0 && view.sort === "weight") view.found.unshift(...view.found.splice(exact, 1));
    turnTo(0);
  }

  function turnTo(page) {
    view.page = page;
    drawPage();
  }

  function arrange() {
    const [key, direction] = [view.sort, view.descending ? -1 : 1];
    view.rows.sort((a, b) => direction * (a[key] < b[key] ? -1 : Number(a[key] > b[key])));
    for (const cell of byId("columns").children) {
      cell.ariaSort = cell.dataset.key !== key ? null : view.descending ? "descending" : "ascending";
    }
    search();
  }

  function sortBy(key) {
    view.descending = view.sort === key ? !view.descending : key !== "term";
    view.sort = key;
    arrange();
  }

  async function addComparison(label) {
    if (!byId("beside").value) return;
    const title = byId("beside").selectedOptions[0].label;
    for (const pipeline of await onrecord.load(byId("beside").value)) {
      if (!pipeline.present.includes(label)) continue;
      const weights = weightsOf(pipeline, label);
      const theirs = new Map(termsOf(pipeline).map((term, place) => [term, weights[place]]));
      const key = `beside ${pipeline.domain}`;
      for (const row of view.rows) row[key] = theirs.get(row.term) ?? null;
      view.columns.push({ key, title: pipeline.domain ? `${title}: ${pipeline.domain}` : title, format: signed });
    }
  }

  async function choose() {
    if (byId("beside").value) await onrecord.load(byId("beside").value);
    const pipeline = await onrecord.chosen();
    const choices = study.positive === null ? pipeline.present : [study.positive];
    const label = choices[onrecord.offer(byId("class"), choices.map((k) => study.classes[k]))];
    const rivals = pipeline.present.filter((other) => other !== label);
    const ours = quoted(study.classes[label]);
    const theirs = rivals.length === 1 ? quoted(study.classes[rivals[0]]) : "other classes";
    view.rows = rowsOf(pipeline, label);
    view.columns = [
      { key: "term", title: "Term" },
      { key: "weight", title: "Weight", format: signed },
      { key: "inside", title: `Texts of ${ours}`, format: count },
      { key: "outside", title: `Texts of ${theirs}`, format: count },
      { key: "agreeing", title: "Halves that agree", format: (halves) => `${halves} of 2` },
    ];
    await addComparison(label);
    if (!view.columns.some((column) => column.key === view.sort)) view.sort = "weight";
    drawStrongest(ours, theirs);
    drawHeader();
    arrange();
  }

  /** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
  function csvCell(value) {
    if (typeof value !== "string") return value ?? "";
    const isFormula = /^\s*[=+\-@]/.test(value) && !/^[-+]?\d+(\.\d+)?$/.test(value);
    return `"${isFormula ? "'" : ""}${value.replaceAll('"', '""')}"`;
  }

  function download() {
    const rows = view.found.map((row) => view.columns.map((column) => row[column.key]));
    const lines = [view.columns.map((column) => column.title), ...rows].map((r) => r.map(csvCell).join());
    const href = URL.createObjectURL(new Blob(["\ufeff", lines.join("\r\n")], { type: "text/csv" }));
    element("a", { href, download: `weights-${byId("model").value}.csv` }).click();
  }

  for (const { name, title } of study.models) {
    if (name !== "length") byId("beside").append(new Option(title, name));
  }
  for (const id of ["model", "domain", "class", "beside"]) byId(id).addEventListener("change", choose);
  byId("search").addEventListener("input", search);
  byId("previous").addEventListener("click", () => turnTo(view.page - 1));
  byId("next").addEventListener("click", () => turnTo(view.page + 1));
  byId("download").addEventListener("click", download);
  choose();
})();

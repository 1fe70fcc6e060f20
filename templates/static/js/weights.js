// The weights: the strongest as bars, and all of them a page at a time.
"use strict";

(() => {
  const { byId, count, element, study } = onrecord;
  const PAGE = 50;
  const STRONGEST = 12;
  let [table, found, page] = [null, [], 0];

  /** Runs the work only when its key differs from last time. */
  function onChange(work) {
    let last;
    return (key, ...more) => {
      if (JSON.stringify(key) !== last) work(...more);
      last = JSON.stringify(key);
    };
  }

  function drawBars(id, heading, rows, largest) {
    const items = rows.map(({ term, weight }) => {
      const bar = element("span", { className: "bar", style: `--size: ${(100 * Math.abs(weight)) / largest}%` });
      const value = element("span", {}, table.columns[1].format(weight));
      return element("li", {}, element("bdi", { title: term }, term), bar, value);
    });
    byId(`${id}-heading`).textContent = heading;
    byId(id).replaceChildren(...items);
  }

  const choose = onChange((pipeline, label, beside) => {
    table = onrecord.termTable(pipeline, label, beside);
    const ranked = table.rows.filter((row) => row.weight).sort((a, b) => b.weight - a.weight);
    const largest = Math.max(ranked[0]?.weight, -ranked.at(-1)?.weight);
    drawBars("for", table.towards, ranked.slice(0, STRONGEST).filter((row) => row.weight > 0), largest);
    drawBars("against", table.against, ranked.slice(-STRONGEST).reverse().filter((row) => row.weight < 0), largest);
    const cells = table.columns.map(({ key, title }) => {
      const button = element("button", { type: "button", onclick: () => sortBy(key) }, title);
      return element("th", { scope: "col", className: key === "term" ? "" : "number" }, button);
    });
    byId("columns").replaceChildren(...cells);
    byId("measures").hidden = !pipeline.blocks.some((block) => block.unit === "curves");
  });

  const arrange = onChange((key, direction) => {
    table.sorted = table.rows.toSorted((a, b) => onrecord.compare(a[key], b[key], direction));
    table.columns.forEach((column, place) => {
      onrecord.markSorted(byId("columns").cells[place], column.key === key ? direction : 0);
    });
  });

  /** The query is read as a text would be, and also as typed, for runs of characters. */
  function search(query, leadsWithExact) {
    const typed = query.normalize("NFKC").trim().toLowerCase();
    const spelt = onrecord.tokenise(query).map((token) => token.text).join(" ") || typed;
    found = table.sorted.filter(({ term }) => term.includes(spelt) || term.includes(typed));
    const exact = found.findIndex(({ term }) => term === spelt || term === typed);
    if (exact > 0 && leadsWithExact) found.unshift(...found.splice(exact, 1));
  }

  function drawPage() {
    const first = page * PAGE;
    const rows = found.slice(first, first + PAGE).map((row) => {
      const cells = table.columns.slice(1).map(({ key, format, isWeight }) => {
        const tone = isWeight && row[key] ? (row[key] > 0 ? "towards" : "against") : "";
        return element("td", { className: `number ${tone}` }, row[key] === null ? "" : format(row[key]));
      });
      return element("tr", {}, element("th", { scope: "row" }, element("bdi", {}, row.term)), ...cells);
    });
    byId("terms").replaceChildren(...rows);
    const range = `${count(first + 1)} to ${count(first + rows.length)} of ${count(found.length)} terms`;
    const none = table.rows.length ? "No term matches." : "The training rows of this domain lack that class.";
    byId("shown").textContent = rows.length ? range : none;
    byId("previous").disabled = !first;
    byId("next").disabled = first + PAGE >= found.length;
  }

  function show(state, [pipelines, others]) {
    const pipeline = onrecord.forDomain(pipelines, state.domain);
    const label = study.positive ?? study.classes.indexOf(state.class);
    const beside = { title: byId("beside").selectedOptions[0].label, pipelines: others };
    const choice = [state.model, pipeline.domain, label, state.beside];
    choose(choice, pipeline, label, beside);
    const asked = state.sort.replace(/^-/, "");
    const key = table.columns.some((column) => column.key === asked) ? asked : "weight";
    arrange([choice, state.sort], key, state.sort.startsWith("-") ? -1 : 1);
    search(state.search, key === "weight");
    page = Math.max(Math.min(parseInt(state.page) || 1, Math.ceil(found.length / PAGE)) - 1, 0);
    drawPage();
  }

  /** A minus before the column's key puts the highest first. */
  function sortBy(key) {
    const [first, second] = key === "term" ? [key, `-${key}`] : [`-${key}`, key];
    view.set({ sort: view.state.sort === first ? second : first, page: 1 });
  }

  async function turn(pages) {
    await view.set({ page: page + 1 + pages });
    byId("every-term").scrollIntoView();
  }

  /** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
  function csvCell(value) {
    if (typeof value !== "string") return value ?? "";
    const isFormula = /^\s*[=+\-@]/.test(value) && !/^[-+]?\d+(\.\d+)?$/.test(value);
    return `"${isFormula ? "'" : ""}${value.replaceAll('"', '""')}"`;
  }

  function download() {
    const rows = found.map((row) => table.columns.map((column) => row[column.key]));
    const lines = [table.columns.map((column) => column.title), ...rows].map((r) => r.map(csvCell).join());
    const href = URL.createObjectURL(new Blob(["\ufeff", lines.join("\r\n")], { type: "text/csv" }));
    const menus = ["model", "domain", "class"].map(byId).filter((menu) => menu && !menu.parentElement.hidden);
    element("a", { href, download: `weights-${menus.map((menu) => menu.value).join("-")}.csv` }).click();
  }

  const view = onrecord.view(byId("weights"), {
    others: { sort: "-weight", page: "1" },
    resets: ["page"],
    load: (state) => Promise.all([onrecord.load(state.model), state.beside ? onrecord.load(state.beside) : []]),
    show,
  });
  byId("previous").addEventListener("click", () => turn(-1));
  byId("next").addEventListener("click", () => turn(1));
  byId("download").addEventListener("click", download);
})();

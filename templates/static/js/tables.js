// Sorting a table by any of its columns.
"use strict";

for (const table of document.querySelectorAll("table[data-sort]")) {
  const { element } = onrecord;
  const name = table.dataset.sort;
  const [headings, rows] = [[...table.tHead.rows[0].cells], [...table.tBodies[0].rows]];
  const valueOf = (cell) => (cell.tagName === "TH" ? cell.textContent : parseFloat(cell.dataset.value));

  // The state is a column's number, from 1, and negative for the highest first.
  const view = onrecord.view(table, {
    others: { [name]: "" },
    show(state) {
      const [column, direction] = [Math.abs(state[name]) - 1, Math.sign(state[name])];
      const order = (a, b) => onrecord.compare(valueOf(a.cells[column]), valueOf(b.cells[column]), direction);
      table.tBodies[0].append(...(headings[column] ? rows.toSorted(order) : rows));
      headings.forEach((cell, place) => onrecord.markSorted(cell, place === column ? direction : 0));
    },
  });
  headings.forEach((cell, place) => {
    const onclick = () => view.set({ [name]: (Number(view.state[name]) === place + 1 ? -1 : 1) * (place + 1) });
    cell.append(element("button", { type: "button", onclick }, ...cell.childNodes));
  });
}

// Searching and filtering the list of records.
"use strict";

(() => {
  const { byId } = onrecord;
  const records = [...document.querySelectorAll(".records li")];

  byId("record-filter").addEventListener("input", () => {
    const words = byId("search").value.toLowerCase().split(/\s+/);
    const status = byId("status").value;
    for (const record of records) {
      const text = `${record.textContent} ${record.dataset.words}`.toLowerCase();
      const hasStatus = !status || record.dataset.status === status;
      record.hidden = !(hasStatus && words.every((word) => text.includes(word)));
    }
    const shown = records.filter((record) => !record.hidden).length;
    byId("shown").textContent = `${shown} of ${records.length} shown`;
  });
})();

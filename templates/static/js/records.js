// Searching and filtering the list of records.
"use strict";

(() => {
  const { byId } = onrecord;
  const records = [...document.querySelectorAll(".records li")];

  // As in `data-words`, a word is a run of letters and digits, so `macro-F1` is two.
  const wordsOf = (text) => text.normalize("NFKC").toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

  function show({ search, status }) {
    for (const record of records) {
      const text = `${record.textContent} ${record.dataset.words}`.normalize("NFKC").toLowerCase();
      const hasStatus = !status || record.dataset.status === status;
      record.hidden = !(hasStatus && wordsOf(search).every((word) => text.includes(word)));
    }
    const shown = records.filter((record) => !record.hidden).length;
    byId("shown").textContent = search || status ? `${shown} of ${records.length} shown` : "";
  }

  onrecord.view(byId("record-filter"), { show });
})();

// Looking up an entry on /methods.
"use strict";

(() => {
  const { byId, count } = onrecord;
  const entries = [...document.querySelectorAll(".lookup .entries > div")];
  const texts = entries.map((entry) => entry.textContent.toLowerCase());
  let wasSearching = false;

  function show({ search }) {
    const words = search.toLowerCase().match(/\S+/g) ?? [];
    const isSearching = words.length > 0;
    entries.forEach((entry, place) => (entry.hidden = !words.every((word) => texts[place].includes(word))));
    for (const holder of document.querySelectorAll(".lookup, .lookup details")) {
      holder.hidden = !holder.querySelector(".entries > div:not([hidden])");
      if (holder.matches("details") && (isSearching || wasSearching)) holder.open = isSearching;
    }
    const found = entries.filter((entry) => !entry.hidden).length;
    byId("shown").textContent = isSearching ? `${count(found)} of ${count(entries.length)} entries match.` : "";
    wasSearching = isSearching;
  }

  onrecord.view(byId("lookup"), { show });
})();

// What every page has: the theme switch, a figure's origin on demand, and a few shared helpers.
"use strict";

const onrecord = {
  root: document.currentScript.dataset.root,
  byId: (id) => document.getElementById(id),
  quoted: (text) => `“${text}”`,
  count: (number) => number.toLocaleString("en"),

  /** An element whose string children are always text, never markup. */
  element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  },

  /** Never rounds up to certainty or down to impossibility. */
  percent(share) {
    if (share > 0.999 && share < 1) return "over 99.9%";
    if (share < 0.001 && share > 0) return "under 0.1%";
    return `${Number((100 * share).toFixed(share < 0.1 || share > 0.99 ? 1 : 0))}%`;
  },

  /** For sorting, upwards if the direction is 1. What has no value comes last either way. */
  compare(a, b, direction) {
    const isMissing = (value) => value === null || Number.isNaN(value);
    return isMissing(a) - isMissing(b) || direction * (a < b ? -1 : Number(a > b));
  },

  markSorted(heading, direction) {
    if (direction) heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    else heading.removeAttribute("aria-sort");
  },

  /** Opens every fold that holds an element, and says whether any was shut. */
  unfold(inner) {
    const shut = inner.closest("details:not([open])");
    if (!shut) return false;
    shut.open = true;
    onrecord.unfold(shut);
    return true;
  },

  joined: (words) => new Intl.ListFormat("en-GB").format(words),

  /** Data comes as a script, since a page opened from a file may not fetch. A failure is forgotten. */
  loadScript(address) {
    const { scripts, element, root } = onrecord;
    if (!scripts.has(address)) {
      const loading = new Promise((onload, onerror) => {
        document.head.append(element("script", { src: root + address, onload, onerror }));
      });
      scripts.set(address, loading);
      loading.catch(() => scripts.delete(address));
    }
    return scripts.get(address);
  },
  scripts: new Map(),
};

(() => {
  const html = document.documentElement;
  html.classList.add("js");

  function useTheme(choice) {
    if (choice) html.dataset.theme = choice;
    try {
      if (choice) localStorage.setItem("onrecord-theme", choice);
      else html.dataset.theme = localStorage.getItem("onrecord-theme") ?? "";
    } catch {
      // Storage can be blocked, and then the choice lasts for this page alone.
    }
  }
  useTheme();

  // No heading's anchor has a capital, so none can take this id.
  const tip = onrecord.element("div", { id: "figureOrigin", role: "tooltip", hidden: true });
  let described = null;

  function describe(link) {
    described?.removeAttribute("aria-describedby");
    described = link;
    tip.hidden = !link;
    if (!link) return;
    link.setAttribute("aria-describedby", tip.id);
    tip.textContent = link.dataset.origin;
    tip.style.left = "0";
    const box = link.getBoundingClientRect();
    tip.style.left = `${Math.max(8, Math.min(box.left, html.clientWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${box.bottom + scrollY + 4}px`;
  }

  function revealTarget() {
    const target = onrecord.byId(decodeURIComponent(location.hash.slice(1)));
    if (target && onrecord.unfold(target)) target.scrollIntoView();
  }

  let foldedBeforePrint = [];
  addEventListener("beforeprint", () => {
    foldedBeforePrint = [...document.querySelectorAll("details:not([open])")];
    for (const fold of foldedBeforePrint) fold.open = true;
  });
  addEventListener("afterprint", () => {
    for (const fold of foldedBeforePrint) fold.open = false;
  });

  addEventListener("DOMContentLoaded", () => {
    document.querySelector("main").append(tip);
    revealTarget();
    // Opened from a file, a browser ignores `download`, and would show the file in the page's place.
    if (location.protocol === "file:") {
      for (const link of document.querySelectorAll("a[download]")) link.target = "_blank";
    }
    onrecord.byId("theme")?.addEventListener("click", () => {
      const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
      useTheme((html.dataset.theme || system) === "dark" ? "light" : "dark");
    });
  });
  addEventListener("hashchange", revealTarget);
  addEventListener("submit", (event) => event.preventDefault());
  addEventListener("keydown", (event) => event.key === "Escape" && describe(null));

  // A finger cannot hover, so its first tap shows the origin and its second follows the link.
  const linkAt = (event) => event.target.closest?.("[data-origin]");
  let firstTap = false;
  addEventListener("pointerdown", (event) => {
    firstTap = event.pointerType === "touch" && linkAt(event) !== described;
  });
  addEventListener("click", (event) => {
    if (firstTap && linkAt(event)) event.preventDefault();
    describe(linkAt(event));
    firstTap = false;
  });
  addEventListener("pointerover", (event) => {
    if (event.pointerType !== "touch" && event.target !== tip) describe(linkAt(event));
  });
  addEventListener("focusin", (event) => describe(linkAt(event)));
})();

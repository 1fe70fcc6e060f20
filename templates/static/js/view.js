// A view's state lives in the address. Its controls and its content both follow that one state.
"use strict";

(() => {
  const views = [];
  let retry;

  /** Browsers ration changes of address, so one that is refused is tried again. */
  function record() {
    const address = new URL(location.href);
    for (const { state, defaults } of views) {
      for (const [name, value] of Object.entries(state)) {
        if (value === defaults[name]) address.searchParams.delete(name);
        else address.searchParams.set(name, value);
      }
    }
    clearTimeout(retry);
    try {
      history.replaceState(history.state, "", address);
    } catch {
      // Safari throws where the others ignore the call.
    }
    if (location.href !== address.href) retry = setTimeout(record, 1000);
  }

  /**
   * The state has a string for each control with a name, and for each key of `others`. A control
   * without a name, such as the detector's box, never reaches the address. `load` may fetch what
   * `show` needs; until it has, `data-state` on the root lets the styles hide what is stale.
   */
  class View {
    constructor(root, { others = {}, resets = [], load = () => null, clear = () => {}, show }) {
      const controls = [...root.querySelectorAll("[name]")];
      const usual = (control) => control.querySelector("[selected]")?.value;
      const own = controls.map((control) => [control.name, usual(control) ?? control.options?.[0]?.value ?? ""]);
      Object.assign(this, { root, controls, load, clear, show, turn: 0 });
      this.menus = controls.filter((control) => control.options?.length);
      this.defaults = { ...Object.fromEntries(own), ...others };
      const afresh = Object.fromEntries(resets.map((name) => [name, others[name]]));
      root.addEventListener("input", ({ target }) => {
        if (target.name) this.set({ ...afresh, [target.name]: target.value });
      });
      root.querySelector("[data-retry]")?.addEventListener("click", () => this.refresh());
    }

    /** Takes the state from the address. A choice that is no longer on offer is ignored. */
    read() {
      const asked = new URLSearchParams(location.search);
      const state = Object.fromEntries(Object.entries(this.defaults).map(([k, v]) => [k, asked.get(k) ?? v]));
      for (const { name, options } of this.menus) {
        if (![...options].some(({ value }) => value === state[name])) state[name] = this.defaults[name];
      }
      if (JSON.stringify(state) === JSON.stringify(this.state)) return;
      this.state = state;
      this.refresh();
    }

    set(changes) {
      for (const [name, value] of Object.entries(changes)) this.state[name] = String(value);
      record();
      return this.refresh();
    }

    async refresh() {
      const turn = ++this.turn;
      for (const control of this.controls) {
        if (control.value !== this.state[control.name]) control.value = this.state[control.name];
      }
      this.root.dataset.state = "loading";
      this.clear();
      const [loaded] = await Promise.allSettled([this.load(this.state)]);
      if (turn !== this.turn) return;
      this.root.dataset.state = loaded.status === "fulfilled" ? "ready" : "failed";
      if (loaded.status === "fulfilled") this.show(this.state, loaded.value);
    }
  }

  /** A link to a view shows it, even if it is folded away or far down the page. */
  function bringForward(root) {
    onrecord.unfold(root);
    const isNewVisit = performance.getEntriesByType("navigation")[0]?.type === "navigate";
    if (isNewVisit && !location.hash && !scrollY && root.getBoundingClientRect().top > innerHeight) {
      root.scrollIntoView({ block: "center" });
    }
  }

  onrecord.view = (root, options) => {
    const view = new View(root, options);
    views.push(view);
    view.read();
    if (Object.entries(view.state).some(([name, value]) => value !== view.defaults[name])) bringForward(root);
    return view;
  };
  addEventListener("popstate", () => views.forEach((view) => view.read()));
})();

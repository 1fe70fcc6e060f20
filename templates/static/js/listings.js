// A model's mistakes: loading the list, and laying one out.
"use strict";

onrecord.mistakes = new Map();

onrecord.loadMistakes = async (name, address) => {
  await onrecord.loadScript(address);
  return onrecord.mistakes.get(name);
};

onrecord.mistakeItem = (heading, text) => {
  const { element } = onrecord;
  return element("li", {}, element("p", { className: "meta" }, heading), element("blockquote", { dir: "auto" }, text));
};

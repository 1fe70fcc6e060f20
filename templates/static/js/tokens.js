// The tokeniser, from the same patterns as the build's. It also tracks where each token came from.
"use strict";

(() => {
  const rules = onrecord.study.tokeniser;
  const replacements = rules.replace.map(([pattern, text]) => [new RegExp(pattern, "gv"), text]);
  const tokenPattern = new RegExp(rules.token, "gv");
  const placeholders = Object.entries(rules.placeholders);
  const fold = (text) => text.normalize("NFKC").toLowerCase();

  /** For each position of the folded text, its position in the original. */
  function origins(original) {
    const found = [];
    for (const piece of original.matchAll(/.[\p{M}\uff9e\uff9f\u1160-\u11ff]*/gsu)) {
      const length = piece[0].length === 1 && piece[0] < "\x80" ? 1 : fold(piece[0]).length;
      for (let copies = 0; copies < length; copies++) found.push(piece.index);
    }
    return found;
  }

  /** Tokens as { text, from, to }, where `from` and `to` are positions in the original. */
  onrecord.tokenise = (original) => {
    let text = fold(original);
    let origin = origins(original);
    for (const [pattern, replacement] of replacements) {
      const isCut = new Uint8Array(origin.length);
      text = text.replace(pattern, (match, at) => {
        isCut.fill(1, at + replacement.length, at + match.length);
        return replacement;
      });
      origin = origin.filter((_, place) => !isCut[place]);
    }
    return Array.from(text.matchAll(tokenPattern), (match) => ({
      text: placeholders.reduce((token, [mark, name]) => token.replace(mark, name), match[0]),
      from: origin[match.index] ?? original.length,
      to: origin[match.index + match[0].length] ?? original.length,
    }));
  };
})();

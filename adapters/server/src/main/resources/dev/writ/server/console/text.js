// Finds the characters that could make a text read as something that it is not.

// An emoji, and a joiner in a script that needs one, show what they are. The group takes whatever is invisible or changes direction.
const UNSEEN = /\p{RGI_Emoji}|(?<=[\p{sc=Arabic}\u0900-\u0dff])[\u200c\u200d]|\r?\n|\t|([\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{DI}\u2800])/gv;

const name = (character) => `⟨U+${character.codePointAt(0).toString(16).toUpperCase().padStart(4, '0')}⟩`;

/** Splits a text into what can be seen and, at the odd places, the names of what cannot. */
export function pieces(text) {
  const found = [];
  let from = 0;
  for (const match of /[^ -~\n]/.test(text) ? text.matchAll(UNSEEN) : []) {
    if (!match[1]) continue;
    if (found.length && from === match.index) found[found.length - 1] += name(match[1]);
    else found.push(text.slice(from, match.index), name(match[1]));
    from = match.index + match[0].length;
  }
  return [...found, text.slice(from)];
}

/** The text with each such character replaced by its name. */
export const spelled = (text) => pieces(text).join('');

const escapeUnits = (text) => text.split('').map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`).join('');

/** Indented JSON that means the same as the value. It escapes those characters, and every space but the plain one. */
export const jsonText = (value) =>
  JSON.stringify(value, null, 2).replace(/[[\p{Cf}\p{Z}\p{DI}\u007f-\u009f\u2800]--[ ]]/gv, escapeUnits);

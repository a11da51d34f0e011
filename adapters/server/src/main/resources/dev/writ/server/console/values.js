// Shows JSON to people who do not read it.

import { parse } from './api.js';
import { block, h, number, prose, show } from './dom.js';
import { choiceLabel } from './typed.js';

/** Each value is shortened by itself, so that a long one hides no other. */
const [CHARACTERS, ITEMS] = [1500, 50];

export const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value) && !JSON.isRawJSON(value);

const nothing = (what) => h('i.muted', null, what);

function some(name, all, render) {
  const more = all.length > ITEMS
    && h('button', { type: 'button', onclick: () => show(element, all.map(render)) }, `Show ${number(all.length - ITEMS)} more`);
  const element = h(name, null, all.slice(0, ITEMS).map(render), more);
  return element;
}

/** Names beside their values. The schema, if there is one, adds what each means. */
export function plain(value, schema) {
  if (value === null) return nothing('none');
  if (Array.isArray(value)) return value.length ? some('ol', value, (item) => h('li', null, plain(item, schema?.items))) : nothing('an empty list');
  if (isObject(value)) {
    const member = ([name, inner]) => {
      const known = schema?.properties?.[name];
      return [h('dt', null, name), h('dd', null, plain(inner, known), known?.description && h('small.muted', null, known.description))];
    };
    return Object.keys(value).length ? some('dl.values', Object.entries(value), member) : nothing('nothing');
  }
  // Each text has a box, so that one of its lines cannot pass for another value.
  return value === '' ? nothing('an empty text') : block(choiceLabel(value), 'div.value', CHARACTERS);
}

/** A message or an answer, which is usually text. */
export const said = (value) => (typeof value === 'string' ? prose(value) : plain(value));

/** What a model or a tool wrote is often JSON on one line, which the function shows better. */
export function readable(text, showJson) {
  try {
    return /^[[{]/.test(text) ? showJson(parse(text)) : prose(text);
  } catch {
    return prose(text);
  }
}

/** Who spoke, above what they said. */
export const message = (role, speaker, ...content) => h('div.message', { 'data-role': role }, h('div.speaker', null, speaker), content);

// Shows JSON to people who do not read it.

import { h, json, prose } from './dom.js';
import { jsonText } from './text.js';
import { choiceLabel } from './typed.js';

const LONGEST = 20_000;

export const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value) && !JSON.isRawJSON(value);

const nothing = (what) => h('i.muted', null, what);

function nested(value, schema) {
  if (value === null) return nothing('none');
  if (Array.isArray(value)) return value.length ? h('ol', null, value.map((item) => h('li', null, nested(item, schema?.items)))) : nothing('an empty list');
  if (isObject(value)) {
    const member = ([name, inner]) => {
      const known = schema?.properties?.[name];
      return [h('dt', null, name), h('dd', null, nested(inner, known), known?.description && h('small.muted', null, known.description))];
    };
    return Object.keys(value).length ? h('dl.values', null, Object.entries(value).map(member)) : nothing('nothing');
  }
  // Each text has a box, so that one of its lines cannot pass for another value.
  return value === '' ? nothing('an empty text') : h('div.value', { 'data-type': typeof value === 'string' && 'text' }, choiceLabel(value));
}

/** Names beside their values. The schema, if there is one, adds what each means. */
export const plain = (value, schema) => (jsonText(value).length > LONGEST ? json(value) : nested(value, schema));

/** A message or an answer, which is usually text. */
export const said = (value) => (typeof value === 'string' ? prose(value) : plain(value));

/** Who spoke, above what they said. */
export const message = (role, speaker, ...content) => h('div.message', { 'data-role': role }, h('div.speaker', null, speaker), content);

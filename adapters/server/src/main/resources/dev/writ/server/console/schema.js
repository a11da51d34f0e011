// Makes a form's controls from a JSON Schema. The host checks the value; this spares people from writing JSON.
//
// A control is an element and a function that reads it. What it shows is what it gives: one that is untouched gives its first
// value exactly, and one that is emptied never gives a default.

import { parse } from './api.js';
import { counted, h, number, roughly, show } from './dom.js';
import { field, select } from './forms.js';
import { jsonText, pieces } from './text.js';
import { choiceLabel, readItem, readJson, readList, readMembers, readNumber } from './typed.js';
import { isObject } from './values.js';

const DEEPEST = 8;

const BOUNDS = { minimum: 'at least', exclusiveMinimum: 'more than', maximum: 'at most', exclusiveMaximum: 'less than' };

/** Follows a reference, and takes null out of a choice of types. What is left of a choice becomes its variants. */
function simplified(schema, root, depth = 0) {
  if (!isObject(schema) || depth > DEEPEST) return {};
  const { $ref, anyOf, oneOf, allOf, ...own } = schema;
  if ($ref) {
    const target = $ref.split('/').slice(1).reduce((inside, name) => inside?.[decodeURIComponent(name)], root);
    return { ...($ref.startsWith('#') && simplified(target, root, depth + 1)), ...own };
  }
  const all = anyOf ?? oneOf ?? allOf ?? (Array.isArray(own.type) && own.type.map((type) => ({ type })));
  if (!all) return 'const' in own ? { ...own, enum: [own.const] } : own;
  const options = all.filter((option) => option.type !== 'null');
  const { type, ...rest } = own;
  const only = options.length === 1 ? simplified(options[0], root, depth + 1) : { type: Array.isArray(type) ? undefined : type, variants: !allOf && options.map((option) => simplified(option, root, depth + 1)) };
  return { ...only, ...rest, nullable: options.length < all.length };
}

/** Whether it is a choice between objects, as a sealed type is. */
const hasVariants = ({ variants, properties }) => !properties && variants?.length > 1 && variants.every((each) => each.properties);

const isScalar = (schema) => schema.type !== 'object' && schema.type !== 'array' && !schema.properties && !hasVariants(schema);

const kindOf = (value) => (typeof value === 'string' ? `the text “${value}”` : isObject(value) || Array.isArray(value) ? JSON.stringify(value) : choiceLabel(value));

/** What an empty control gives. */
function emptied({ schema, required }) {
  if (!required && schema.default === undefined) return undefined;
  if (schema.nullable) return null;
  const empty = { string: '', array: [], object: {} }[schema.type];
  if (!required && empty !== undefined) return empty;
  throw new Error(`This cannot be empty.${{ array: ' For a list with no items, write [].', object: ' For no values, write {}.' }[schema.type] ?? ''}`);
}

/** A control of one element. While somebody types, the echo says how that is read. */
function single(place, element, { text = '', read, hint, echo = () => '' }) {
  const { label, name, schema, required, initial } = place;
  Object.assign(element, { name, value: text, ariaRequired: String(required) });
  const untouched = element.value;
  const value = () => {
    if (initial !== undefined && element.value === untouched) return initial;
    return element.value.trim() ? read(element.value) : emptied(place);
  };
  const heard = h('small.echo', { 'aria-live': 'polite' });
  const tell = () => {
    try {
      const hides = pieces(element.value).length > 1;
      show(heard, element.value.trim() && (echo(value()) || (hides && `It has hidden characters: ${element.value}`)));
    } catch (error) {
      show(heard, h('span.wrong', null, error.message));
    }
  };
  element.addEventListener('input', tell);
  if (pieces(text).length > 1) tell();
  const labelled = field(required || schema.default !== undefined ? label : `${label} (optional)`, element, [schema.description, hint].filter(Boolean).join(' '));
  return {
    element: h('div.control', null, labelled, heard),
    read() {
      try {
        return value();
      } catch (error) {
        throw Object.assign(new Error(`${label}: ${error.message}`), { control: element });
      }
    },
  };
}

const lines = (rows) => h('textarea', { rows, spellcheck: rows > 1 && 'false' });

/** The first value in the plain form if that reads back the same, and otherwise as JSON. */
function written(initial, write, read) {
  if (initial === undefined) return '';
  try {
    if (JSON.stringify(read(write(initial))) === JSON.stringify(initial)) return write(initial);
  } catch {
    // The plain form cannot hold it.
  }
  return initial === null ? '' : jsonText(initial);
}

function choice(place, values) {
  const options = values.map((value) => [JSON.stringify(value), choiceLabel(value)]);
  const mayBeEmpty = place.initial === undefined || place.schema.nullable || (!place.required && place.schema.default === undefined);
  return single(place, select(null, mayBeEmpty ? [[''], ...options] : options), { text: JSON.stringify(place.initial), read: parse });
}

function numeric(place) {
  const whole = place.schema.type === 'integer';
  const bounds = Object.entries(BOUNDS).filter(([key]) => Math.abs(roughly(place.schema[key])) < 2 ** 31 - 1).map(([key, words]) => `${words} ${number(place.schema[key])}`);
  const element = h('input', { autocomplete: 'off' });
  return single(place, element, {
    text: JSON.stringify(place.initial ?? undefined),
    read: (text) => readNumber(text, whole),
    hint: `${[whole ? 'A whole number' : 'A number', ...bounds].join(', ')}.`,
    echo: (value) => JSON.stringify(value) !== element.value.trim() && `Read as ${JSON.stringify(value)}.`,
  });
}

function text(place) {
  const { format } = place.schema;
  const hint = format === 'date-time' && 'A time such as 2030-12-31T09:30:00+01:00.';
  return single(place, format === 'date' ? h('input', { type: 'date' }) : lines(1), { text: place.initial ?? '', read: (typed) => typed.replace(/^\n+|\n+$/g, ''), hint });
}

function shortList(place, items) {
  const read = (typed) => readList(typed, items);
  return single(place, lines(2), {
    text: written(place.initial, (all) => all.map(choiceLabel).join('\n'), read),
    read,
    hint: `One on each line, or with commas between them.${items.enum ? ` Any of ${items.enum.map(choiceLabel).join(', ')}.` : ''}`,
    echo: (all) => `Read as ${counted(all.length, 'item')}: ${all.slice(0, 20).map((item) => JSON.stringify(item)).join(' · ')}${all.length > 20 ? ' …' : ''}`,
  });
}

function openObject(place, values) {
  const read = (typed) => readMembers(typed, values);
  return single(place, lines(2), {
    text: written(place.initial, (all) => Object.entries(all).map(([name, value]) => `${name}: ${choiceLabel(value)}`).join('\n'), read),
    read,
    hint: 'A name, a colon and a value on each line. JSON works too.',
    echo: (all) => `Read as ${Object.entries(all).map(([name, value]) => `${name}: ${kindOf(value)}`).join(' · ') || 'no values'}`,
  });
}

function anything(place) {
  const read = (typed) => readItem(typed, {});
  return single(place, lines(2), {
    text: written(place.initial, (value) => (typeof value === 'string' ? value : jsonText(value)), read),
    read,
    hint: 'A text, a number or any JSON. Double quotes make a number a text.',
    echo: (value) => `Read as ${typeof value === 'string' ? 'a text' : isObject(value) || Array.isArray(value) ? 'JSON' : JSON.stringify(value)}.`,
  });
}

const group = ({ label, schema }, ...children) =>
  h('fieldset', null, h('legend', null, label), schema.description && h('p.muted', null, schema.description), children);

const inside = (place, name, more) => ({ root: place.root, depth: place.depth + 1, label: name, name: `${place.name}.${name}`, ...more });

function members(place) {
  const { properties, required = [], additionalProperties: others } = place.schema;
  const given = isObject(place.initial) ? place.initial : undefined;
  const named = Object.keys(properties).sort((a, b) => required.includes(b) - required.includes(a)).map((name) =>
    [name, build(inside(place, name, { schema: properties[name], required: required.includes(name), initial: given?.[name], isGiven: Boolean(given) }))]);
  const extra = Object.entries(given ?? {}).filter(([name]) => !Object.hasOwn(properties, name));
  const rest = others !== false
    && openObject(inside(place, 'Other values', { schema: {}, required: false, initial: extra.length ? Object.fromEntries(extra) : undefined }), simplified(others, place.root));
  return {
    element: [named.map(([, member]) => member.element), rest && h('details', { open: extra.length > 0 }, h('summary', null, 'More'), rest.element)],
    read() {
      const more = (rest && rest.read()) || {};
      const twice = Object.keys(more).find((name) => Object.hasOwn(properties, name));
      if (twice) throw new Error(`${twice} has a field of its own. Take it out of the other values.`);
      return { ...more, ...Object.fromEntries(named.map(([name, member]) => [name, member.read()])) };
    },
  };
}

/** An object that may be left out is built when it is first included, so a schema can contain itself. */
function object(place) {
  if ((place.required || place.schema.default !== undefined) && !place.schema.nullable) {
    const { element, read } = members(place);
    return { element: group(place, element), read };
  }
  let inner;
  const body = h('div');
  const toggle = () => {
    if (included.checked && !inner) show(body, (inner = members(place)).element);
    body.hidden = !included.checked;
  };
  const included = h('input', { type: 'checkbox', name: place.name, checked: isObject(place.initial), oninput: toggle });
  toggle();
  return {
    element: group(place, h('label.choice', null, included, 'Include it'), body),
    read: () => (included.checked ? inner.read() : place.initial === null ? null : emptied(place)),
  };
}

/** Each kind is known by its constant members, or else by the names of its members. */
function variant(place) {
  const { variants } = place.schema;
  const constants = ({ properties }) => Object.entries(properties).map(([name, member]) => [name, simplified(member, place.root).enum]).filter(([, all]) => all?.length === 1);
  const labelOf = (each) => each.title ?? (constants(each).map(([, [value]]) => choiceLabel(value)).join(' ') || Object.keys(each.properties).join(', '));
  const fits = (each) => isObject(place.initial) && constants(each).every(([name, [value]]) => place.initial[name] === value)
    && Object.keys(place.initial).every((name) => Object.hasOwn(each.properties, name)) && (each.required ?? []).every((name) => name in place.initial);
  const first = variants.findIndex(fits);
  const element = select(null, [[''], ...variants.map((each, i) => [String(i), labelOf(each)])]);
  const kind = single({ ...place, label: 'Kind', schema: { nullable: place.schema.nullable }, initial: undefined }, element, { text: first < 0 ? '' : String(first), read: Number });
  const body = h('div');
  let inner;
  const change = () => {
    inner = element.value && members({ ...place, schema: variants[element.value], initial: Number(element.value) === first ? place.initial : undefined });
    show(body, inner && inner.element);
  };
  element.addEventListener('input', change);
  change();
  return { element: group(place, kind.element, body), read: () => (inner ? inner.read() : kind.read()) };
}

function longList(place) {
  const rows = new Set();
  const all = h('div');
  let made = 0;
  const add = (initial) => {
    const item = build(inside(place, String(++made), { label: `Item ${made}`, schema: place.schema.items, required: true, initial }));
    const remove = () => {
      rows.delete(item);
      row.remove();
      more.focus();
    };
    const row = h('div.item', null, item.element, h('button.quiet', { type: 'button', onclick: remove }, `Remove item ${made}`));
    rows.add(item);
    all.append(row);
    return row;
  };
  const more = h('button', { type: 'button', onclick: () => add().querySelector('[name]')?.focus() }, 'Add an item');
  place.initial?.forEach((item) => add(item));
  const isLeftOut = () => !rows.size && !Array.isArray(place.initial) && (!place.required || place.initial === null);
  return { element: group(place, all, more), read: () => (isLeftOut() ? place.initial : [...rows].map((item) => item.read())) };
}

function build(given) {
  const schema = simplified(given.schema, given.root);
  // A member that a given object lacks stays out of it, whatever its default.
  if (given.isGiven && given.initial === undefined) delete schema.default;
  const only = given.required && schema.enum?.length === 1 ? schema.enum[0] : schema.default;
  const place = { ...given, schema, initial: given.initial === undefined ? only : given.initial };
  const items = simplified(schema.items, place.root);
  if (schema.enum || schema.type === 'boolean') return choice(place, schema.enum ?? [true, false]);
  if (schema.type === 'string') return text(place);
  if (schema.type === 'integer' || schema.type === 'number') return numeric(place);
  if (place.depth > DEEPEST || schema.prefixItems || (Array.isArray(place.initial) && place.initial.length > 200)) {
    return single(place, lines(2), { text: written(place.initial, jsonText, readJson), read: readJson, hint: 'As JSON.' });
  }
  if (schema.type === 'array') return isScalar(items) ? shortList(place, items) : longList(place);
  if (hasVariants(schema)) return variant(place);
  if (Object.keys(schema.properties ?? {}).length) return object(place);
  return schema.type === 'object' ? openObject(place, simplified(schema.additionalProperties, place.root)) : anything(place);
}

/** The control for one value. If it is optional and left empty, it reads as undefined. */
export const control = (label, schema, { name = label, required = true, initial } = {}) => build({ label, name, schema, root: schema, required, initial, depth: 0 });

/** The controls for a flow's inputs or context, of which those with no default are required and come first. */
export function controls(schemas, prefix) {
  const isRequired = (name) => schemas[name].default === undefined;
  const all = Object.keys(schemas).sort((a, b) => isRequired(b) - isRequired(a))
    .map((name) => [name, control(name, schemas[name], { name: `${prefix}.${name}`, required: isRequired(name) })]);
  return { element: all.map(([, each]) => each.element), read: () => Object.fromEntries(all.map(([name, each]) => [name, each.read()])) };
}

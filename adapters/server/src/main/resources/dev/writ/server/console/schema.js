// Makes a form's control from a JSON Schema. The host checks the value; this only spares people from writing JSON.

import { parse } from './api.js';
import { field, h, jsonText, select } from './dom.js';

function readJson(label, text) {
  try {
    return parse(text);
  } catch (error) {
    throw new Error(`${label} is not JSON. ${error.message}`);
  }
}

/** Gives the element, and a function that reads it. An optional control that is left empty reads as undefined. */
export function control(label, schema, required, name = label) {
  const initial = schema.default;
  const choices = schema.enum ?? (schema.type === 'boolean' && [true, false]);
  const input = (element, read, hint) => ({
    element: field(required ? label : `${label} (optional)`, element, [schema.description, hint].filter(Boolean).join(' ')),
    read: () => (element.value === '' && (!required || schema.type !== 'string') ? undefined : read(element.value)),
  });
  if (choices) {
    const options = choices.map((value) => [JSON.stringify(value), typeof value === 'string' ? value : JSON.stringify(value)]);
    return input(select({ name, required }, initial === undefined ? [['', ''], ...options] : options, JSON.stringify(initial)), parse);
  }
  if (schema.type === 'string') {
    return input(h('textarea', { name, rows: 1, required: required && schema.minLength > 0 }, initial), (text) => text);
  }
  if (schema.type === 'integer' || schema.type === 'number') {
    const whole = schema.type === 'integer';
    const pattern = `-?(0|[1-9]\\d*)${whole ? '' : '(\\.\\d+)?([eE][+\\-]?\\d+)?'}`;
    return input(h('input', { name, required, pattern, value: JSON.stringify(initial) }), parse, whole ? 'A whole number.' : 'A number.');
  }
  if (schema.type === 'object' && schema.properties && required && schema.additionalProperties === false) {
    const members = controls(schema.properties, (member) => schema.required?.includes(member), `${name}.`);
    return { element: h('fieldset', null, h('legend', null, label), members.element), read: members.read };
  }
  return input(h('textarea.code', { name, required, rows: 2, spellcheck: 'false' }, initial !== undefined && jsonText(initial)),
    (text) => readJson(label, text), typeof schema.type === 'string' ? `A JSON ${schema.type}.` : 'Any JSON. Text goes in double quotes.');
}

/** One control for each member of an object, the required ones first. */
export function controls(schemas, isRequired, prefix = '') {
  const members = Object.keys(schemas).sort((a, b) => Number(!isRequired(a)) - Number(!isRequired(b)))
    .map((name) => [name, control(name, schemas[name], isRequired(name), prefix + name)]);
  return {
    element: members.map(([, member]) => member.element),
    read: () => Object.fromEntries(members.map(([name, member]) => [name, member.read()])),
  };
}

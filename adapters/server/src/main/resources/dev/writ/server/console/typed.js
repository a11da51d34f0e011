// Reads numbers, lists and named values as people type them. What could mean two things is refused, and the error names both.

import { parse } from './api.js';

const GROUPED = /^[1-9]\d{0,2}(?:([ '’.,])(?:\d{2,3}\1)*\d{3})$/;

class Ambiguous extends Error {}

export function readJson(text) {
  try {
    return parse(text);
  } catch (error) {
    throw new Error(`This begins like JSON, but is not. ${error.message}`);
  }
}

/** The digits before and after the decimal mark. */
function split(digits, whole) {
  const [, before, mark, after] = /^([1-9]\d{0,2})([.,])(\d{3})$/.exec(digits) ?? [];
  if (mark && (!whole || (mark === '.' && after === '000'))) {
    throw new Ambiguous(`${digits} could be ${before}${after} or ${before}.${after}. Write ${before}${after}, or else ${whole ? before : `${before}.${after}0`}.`);
  }
  if (GROUPED.test(digits)) return [digits, ''];
  const [, left, last, right] = /^(.*)([.,])(\d*)$/.exec(digits) ?? [null, digits, '.', ''];
  return left.includes(last) ? [] : [left, right];
}

/** It keeps every digit. */
export function readNumber(text, whole) {
  const plain = text.normalize('NFKC').trim().replace(/^[−–]/, '-');
  const [, sign, digits, exponent = ''] = /^([+-]?) ?([\d '’.,]*\d[.,]?)([eE][+-]?\d{1,4})?$/.exec(plain) ?? [];
  const [left, right] = digits ? split(digits, whole) : [];
  if (left === undefined || !(/^\d*$/.test(left) || GROUPED.test(left))) {
    throw new Error(`“${text.trim()}” is not a number. Write its digits, as in ${whole ? '1250' : '1250.75'}, with no unit or currency.`);
  }
  if (whole && (/[1-9]/.test(right) || exponent.includes('-'))) throw new Error(`${plain} is not a whole number.`);
  return parse(`${sign.replace('+', '')}${BigInt(left.replace(/\D/g, ''))}${right && !whole ? `.${right}` : ''}${exponent}`);
}

const unquoted = (text) => (/^"[^]*"$/.test(text) ? text.slice(1, -1) : text);

/** With no type to go by, what is written as JSON is that, and all else is text. */
function readAny(text) {
  if (/^[[{]/.test(text)) return readJson(text);
  return /^(true|false|null|-?(0|[1-9]\d*)(\.\d+)?)$/.test(text) ? parse(text) : unquoted(text);
}

const YES_OR_NO = new Map([['yes', true], ['true', true], ['no', false], ['false', false]]);

const LABELS = new Map([[true, 'yes'], [false, 'no'], [null, 'none']]);

export const choiceLabel = (value) => (typeof value === 'string' ? value : LABELS.get(value) ?? JSON.stringify(value));

/** One value of a list, or of an open object. */
export function readItem(typed, schema) {
  const text = typed.trim();
  if (schema.enum) {
    const alike = schema.enum.filter((value) => choiceLabel(value).toLowerCase() === unquoted(text).toLowerCase());
    const found = alike.length === 1 ? alike[0] : alike.find((value) => choiceLabel(value) === unquoted(text));
    if (found === undefined) throw new Error(`“${text}” is none of ${schema.enum.map(choiceLabel).join(', ')}.`);
    return found;
  }
  if (schema.type === 'boolean') {
    if (!YES_OR_NO.has(text.toLowerCase())) throw new Error(`“${text}” is neither yes nor no.`);
    return YES_OR_NO.get(text.toLowerCase());
  }
  if (schema.type === 'integer' || schema.type === 'number') return readNumber(text, schema.type === 'integer');
  return schema.type === 'string' ? unquoted(text) : readAny(text);
}

/** Splits at the separator, except inside double quotes. */
const separated = (text, separator) => text.match(new RegExp(`(?:"[^"]*"|(?!${separator})[^])+`, 'g')) ?? [];

function couldBeOneNumber(text, whole) {
  try {
    return readNumber(text, whole) !== undefined;
  } catch (error) {
    return error instanceof Ambiguous;
  }
}

function itemsOfLine(text, { type }) {
  if (/[;\t]/.test(text.replace(/"[^"]*"/g, ''))) return separated(text, '[;\t]');
  if (type !== 'integer' && type !== 'number') return separated(text, ',');
  const items = text.split(/,\s/.test(text) ? /,\s/ : /[,\s]+/);
  if (items.length > 1 && couldBeOneNumber(text, type === 'integer')) {
    throw new Error(`${text} could be one number or ${items.length}. Put a semicolon after each number.`);
  }
  return items;
}

/** One item on each line, or else one line with commas or semicolons. */
export function readList(typed, items) {
  const text = typed.trim();
  if (text.startsWith('[')) return readJson(text);
  const found = text.includes('\n') ? text.split('\n').map((line) => line.replace(/[,;]\s*$/, '')) : itemsOfLine(text, items);
  return found.filter((item) => item.trim()).map((item) => readItem(item, items));
}

/** A name and its value on each line. */
export function readMembers(typed, values) {
  const text = typed.trim();
  if (text.startsWith('{')) return readJson(text);
  const members = new Map();
  for (const line of text.split('\n').filter((each) => each.trim())) {
    const [, name, value] = /^\s*([^:=\t]*?)\s*[:=\t](.*)$/.exec(line) ?? [];
    if (!name) throw new Error(`“${line.trim()}” has no name. Write a name, a colon and a value, as in note: call back.`);
    if (members.has(name)) throw new Error(`${name} is there twice.`);
    members.set(name, readItem(value, values));
  }
  return Object.fromEntries(members);
}

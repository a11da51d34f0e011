// Builds elements. Every string becomes a text node, so nothing that a model or a tool wrote can become markup.

import { query, runPath } from './api.js';
import { jsonText, pieces, spelled } from './text.js';

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

const unseen = (names) => Object.assign(document.createElement('span'), { className: 'unseen', title: 'Invisible, or changes direction', textContent: names });

/** All text passes through here, so no page can hide a character. Only HTML that takes elements can highlight one. */
function nodes(parent, children) {
  const plain = parent instanceof SVGElement || parent instanceof HTMLOptionElement;
  return present(children).flatMap((child) => {
    if (typeof child !== 'string') return child;
    return plain ? spelled(child) : pieces(child).map((piece, i) => (i % 2 ? unseen(piece) : piece));
  });
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (value || value === 0) element.setAttribute(name, value === true ? '' : value);
  }
  nodes(element, children).forEach((node) => element.append(node));
  return element;
}

/** An element, from a name such as 'div.card'. */
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split('.');
  return fill(document.createElement(tag), { class: classes.join(' '), ...attributes }, children);
}

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export function show(container, ...children) {
  container.replaceChildren();
  fill(container, null, children);
}

const rendered = new WeakMap();

/** Shows one element for each item. That of an unchanged item stays, with its focus and whatever was typed into it. */
export function patch(container, items, render) {
  const before = rendered.get(container) ?? new Map();
  const after = new Map(items.map((item) => JSON.stringify(item)).map((key, i) => [key, before.get(key) ?? render(items[i])]));
  before.forEach((element, key) => after.has(key) || element.remove());
  [...after.values()].forEach((element, i) => {
    if (container.children[i] !== element) container.insertBefore(element, container.children[i] ?? null);
  });
  rendered.set(container, after);
}

export const words = (name) => name.replaceAll('_', ' ');

export const badge = (state) => h('span.badge', { 'data-state': state }, words(state));

export const number = (value) => (typeof value === 'number' ? value.toLocaleString('en', { maximumFractionDigits: 20 }) : JSON.stringify(value));

export const time = (instant) =>
  h('time', { datetime: instant, title: instant }, new Date(instant).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' }));

export const runHref = (id, tab = '', parameters = {}) => `#${runPath(id)}${tab && `/${tab}`}${query(parameters)}`;

export const runLink = (id) => h('a.id', { href: runHref(id) }, id);

export const code = (text) => text && h('code', null, text);

/** Somebody's words inside a sentence of ours. They cannot reorder it, whichever way they run. */
export const quoted = (text) => h('bdi', null, text);

export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

export function duration(seconds) {
  const [size, unit] = [[86_400, 'day'], [3600, 'hour'], [60, 'minute']].find(([each]) => seconds >= 2 * each) ?? [1, 'second'];
  return counted(Math.round(seconds / size), unit);
}

/** A number that only sizes a bar, so it may lose digits. */
export const roughly = (value) => Number(JSON.stringify(value));

export const meter = (label, used, most) => h('meter', { value: roughly(used), max: roughly(most), high: roughly(most) * 0.9, 'aria-label': label });

const SHOWN = 20_000;

/** Text as it is. Laying out megabytes would freeze the page, so the rest of a long one waits behind a button. */
export function block(text, name = 'pre', shown = SHOWN) {
  const element = h(name, null, text.slice(0, shown));
  if (text.length > shown) {
    element.append(h('button', { type: 'button', onclick: () => show(element, text) }, `Show ${number(text.length - shown)} more characters`));
  }
  return element;
}

export const json = (value) => block(jsonText(value));

export const prose = (text) => block(text, 'div.prose');

export const facts = (pairs) =>
  h('dl', null, Object.entries(pairs).filter(([, value]) => present([value]).length).map(([name, value]) => [h('dt', null, name), h('dd', null, value)]));

export const section = (title, ...children) => h('section', null, h('h2', null, title), children);

export const note = (...children) => h('p.muted', null, children);

export const failure = (error) => h('p.failure', { role: 'alert' }, error.code && [h('code', null, error.code), ' '], error.message);

export const card = (title, ...children) => h('section.card', null, h('h2', null, title), children);

/** Each cell also carries its heading, which a narrow screen shows beside it. */
export const table = (headings, rows) => h('table.list', null,
  h('thead', null, h('tr', null, headings.map((name) => h('th', { scope: 'col' }, name)))),
  h('tbody', null, rows.map((cells) => h('tr', null, cells.map((cell, i) => h('td', { 'data-heading': headings[i] }, h('div', null, cell)))))));

export const tabs = (label, links, current) =>
  h('nav.tabs', { 'aria-label': label }, links.map(([name, text, href]) => h('a', { href, 'aria-current': name === current && 'page' }, text)));

/** A row whose details are built when it is first opened. */
export function row(summary, details) {
  const element = h('details.row', null, h('summary', null, summary));
  element.addEventListener('toggle', () => element.append(h('div.body', null, details())), { once: true });
  return element;
}

/** Links to the neighbours of a page of a run's parts. */
export function pager({ offset, count, total, next }, size, hrefOf) {
  const link = (label, to, enabled) => (enabled ? h('a.button', { href: hrefOf(to) }, label) : h('span.button.off', null, label));
  return h('nav.pager', { 'aria-label': 'Pages', hidden: !offset && !next },
    h('span.muted', null, `${number(Math.min(offset + 1, total))} to ${number(Math.min(offset + count, total))} of ${number(total)}`),
    link('First', 0, offset), link('Previous', Math.max(0, offset - size), offset), link('Next', next, next),
    link('Last', Math.max(next, total - size), next));
}

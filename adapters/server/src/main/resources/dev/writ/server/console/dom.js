// Builds elements. Every string becomes a text node, so nothing that a model or a tool wrote can become markup.

import { query, runPath } from './api.js';

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (value || value === 0) element.setAttribute(name, value === true ? '' : value);
  }
  element.append(...present(children));
  return element;
}

/** An element, from a name such as 'div.card'. */
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split('.');
  return fill(document.createElement(tag), { class: classes.join(' '), ...attributes }, children);
}

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

export const show = (container, ...children) => container.replaceChildren(...present(children));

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

export const number = (value) => (typeof value === 'number' ? value.toLocaleString('en', { maximumFractionDigits: 10 }) : JSON.stringify(value));

export const time = (instant) =>
  h('time', { datetime: instant, title: instant }, new Date(instant).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' }));

export const runHref = (id, tab = '', parameters = {}) => `#${runPath(id)}${tab && `/${tab}`}${query(parameters)}`;

export const runLink = (id) => h('a.id', { href: runHref(id) }, id);

const escapeUnits = (text) => text.split('').map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`).join('');

/** Indented JSON. Characters that are invisible, or that reorder the text around them, are spelled out. */
export const jsonText = (value) =>
  JSON.stringify(value, null, 2).replace(/[\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u007f-\u00a0]/gu, escapeUnits);

const SHOWN = 20_000;

/** Text as it is. Laying out megabytes would freeze the page, so the rest of a long one waits behind a button. */
export function block(text, name = 'pre') {
  const element = h(name, null, text.slice(0, SHOWN));
  if (text.length > SHOWN) {
    element.append(h('button', { type: 'button', onclick: () => show(element, text) }, `Show ${number(text.length - SHOWN)} more characters`));
  }
  return element;
}

export const json = (value) => block(jsonText(value));

export const facts = (pairs) =>
  h('dl', null, Object.entries(pairs).filter(([, value]) => present([value]).length).map(([name, value]) => [h('dt', null, name), h('dd', null, value)]));

export const section = (title, ...children) => h('section', null, h('h2', null, title), children);

export const note = (...children) => h('p.muted', null, children);

export const failure = (error) => h('p.failure', { role: 'alert' }, error.code && h('code', null, error.code), ' ', error.message);

export const field = (label, control, hint) => h('label.field', null, h('span', null, label), control, hint && h('small.muted', null, hint));

export const select = (attributes, options, chosen) =>
  h('select', attributes, options.map(([value, label]) => fill(new Option(label, value), { selected: value === chosen }, [])));

/** A row whose details are built when it is first opened. */
export function row(summary, details) {
  const element = h('details.row', null, h('summary', null, summary));
  element.addEventListener('toggle', () => element.append(h('div.body', null, details())), { once: true });
  return element;
}

/** A form that is sent once at a time, and shows what went wrong. The action gets the form and the button that was pressed. */
export function form(action, ...children) {
  const problem = h('div.problem');
  const element = h('form', null, children, problem);
  // The second half of a double click could land on the form that has taken this one's place.
  element.addEventListener('click', (event) => event.detail > 1 && event.target.matches('button') && event.preventDefault());
  element.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (element.ariaBusy === 'true') return;
    element.ariaBusy = 'true';
    show(problem);
    try {
      await action(element, event.submitter);
    } catch (error) {
      show(problem, failure(error));
    }
    element.ariaBusy = 'false';
  });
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

// Draws a page of the plan. A step stands one column to the right of the last one that it needs.

import { h, number, runHref, svg } from './dom.js';

const WIDTH = 184;
const HEIGHT = 66;
const ACROSS = WIDTH + 48;
const DOWN = HEIGHT + 14;

/** Steps come after those that they need. A step takes the row of its first need if that is free. */
function place(steps) {
  const places = new Map();
  const taken = new Set();
  for (const step of steps) {
    const needs = step.needs.map((id) => places.get(id)).filter(Boolean);
    const column = Math.max(-1, ...needs.map((need) => need.column)) + 1;
    let row = needs[0]?.row ?? 0;
    while (taken.has(`${column},${row}`)) row++;
    taken.add(`${column},${row}`);
    places.set(step.id, { column, row, x: 3 + column * ACROSS, y: 3 + row * DOWN });
  }
  return places;
}

/** An edge that passes over columns runs between two rows, so that it seems to end at no step on its way. */
function edge(from, to) {
  const [x1, y1, x2, y2] = [from.x + WIDTH, from.y + HEIGHT / 2, to.x, to.y + HEIGHT / 2];
  const gap = ACROSS - WIDTH;
  const bend = (x, y, toY) => `C${x + gap / 2},${y} ${x + gap / 2},${toY} ${x + gap},${toY}`;
  const lane = y1 + DOWN / 2;
  const way = to.column - from.column === 1 ? bend(x1, y1, y2) : `${bend(x1, y1, lane)} H${x2 - gap} ${bend(x2 - gap, lane, y2)}`;
  return svg('path', { d: `M${x1},${y1} ${way} m-6,-4 l6,4 l-6,4` });
}

const cut = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

function node(run, step, { x, y }) {
  const inner = Object.values(step.inner ?? {}).reduce((sum, count) => sum + count, 0);
  const state = step.status + (inner ? ` ${number(step.inner.succeeded ?? 0)}/${number(inner)}` : '');
  const line = (name, down, text) => svg('text', { class: name, x: x + 12, y: y + down }, text);
  return svg('a', { href: runHref(run, 'steps', { step: step.id }), 'data-state': step.status },
    svg('title', null, `${step.id}: ${state}. Uses ${step.uses}.${step.needs.length ? ` Needs ${step.needs.join(', ')}.` : ''}`),
    svg('rect', { x, y, width: WIDTH, height: HEIGHT, rx: 6 }),
    line('name', 21, cut(step.id, 19)), line('uses', 38, cut(step.uses, 22)), line('state', 55, state));
}

/** A graph that is wider than the page can open at the first step that is under way or went wrong. */
export function graph(run, steps, reveal) {
  const places = place(steps);
  const all = [...places.values()];
  const width = Math.max(0, ...all.map(({ x }) => x)) + WIDTH + 3;
  const height = Math.max(0, ...all.map(({ y }) => y)) + DOWN - 3;
  const element = h('div.graph', null, svg('svg', { width, height, role: 'group', 'aria-label': "The plan's steps" },
    steps.map((step) => step.needs.filter((id) => places.has(id)).map((id) => edge(places.get(id), places.get(step.id)))),
    steps.map((step) => node(run, step, places.get(step.id)))));
  const notable = places.get(steps.find(({ status }) => !['succeeded', 'skipped', 'pending'].includes(status))?.id);
  if (reveal && notable) {
    const sized = new ResizeObserver(() => {
      if (!element.clientWidth) return;
      element.scrollTo(notable.x + (WIDTH - element.clientWidth) / 2 + 16, notable.y + DOWN * 2 - element.clientHeight);
      sized.disconnect();
    });
    sized.observe(element);
  }
  return element;
}

// Replays a run or compares it with another, and shows each difference side by side.

import { get, post, runPath } from './api.js';
import { badge, h, note, number, show } from './dom.js';
import { field, form, select } from './forms.js';
import { jsonText } from './text.js';

const MOST_LINES = 400;

/** Pairs the lines of two texts along their longest common subsequence. A side with no line there is undefined. */
function align(left, right) {
  const common = Array.from({ length: left.length + 1 }, () => new Uint16Array(right.length + 1));
  for (let i = left.length - 1; i >= 0; i--) {
    for (let j = right.length - 1; j >= 0; j--) {
      common[i][j] = left[i] === right[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const pairs = [];
  for (let i = 0, j = 0; i < left.length || j < right.length;) {
    if (i < left.length && j < right.length && (left[i] === right[j] || common[i + 1][j + 1] === common[i][j])) pairs.push([left[i++], right[j++]]);
    else if (j === right.length || (i < left.length && common[i + 1][j] >= common[i][j + 1])) pairs.push([left[i++], undefined]);
    else pairs.push([undefined, right[j++]]);
  }
  return pairs;
}

/** Text of several lines is compared line by line, and anything else as indented JSON. */
function lines(value) {
  if (value === undefined) return [];
  return (typeof value === 'string' && value.includes('\n') ? value : jsonText(value)).split('\n');
}

function difference({ step, path, recorded, replayed }, titles) {
  const sides = [lines(recorded), lines(replayed)];
  const first = sides[0].findIndex((line, i) => line !== sides[1][i]);
  const from = Math.max(0, (first < 0 ? sides[0].length : first) - 20);
  const cell = (line, other, tag) => h(line === undefined ? 'td.absent' : line === other ? 'td' : `td.${tag}`, null,
    line !== undefined && (line === other ? line : h(tag, null, line)));
  return h('article.card', null,
    h('h3', null, step ? ['Step ', h('code', null, step)] : 'The run', ' differs at ', h('code', null, path)),
    h('table.diff', null,
      h('thead', null, h('tr', null, titles.map((title, i) => h('th', { scope: 'col' }, title, !sides[i].length && ' (nothing)')))),
      h('tbody', null, align(...sides.map((side) => side.slice(from, from + MOST_LINES))).map(([left, right]) =>
        h('tr', null, cell(left, right, 'del'), cell(right, left, 'ins'))))),
    (from > 0 || sides.some((side) => side.length > MOST_LINES)) && note(`Up to ${MOST_LINES} lines are shown, from line ${number(from + 1)}.`));
}

function findings(found, titles) {
  return [
    h('p.line.verdict', null, badge(found.verdict), found.other
      ? `Run ${found.other} against this one. Differences: ${found.differences.length}.`
      : `Calls matched: ${number(found.calls)}. None was dispatched.`),
    found.warnings.length > 0 && h('ul', null, found.warnings.map((warning) => h('li', null, warning))),
    found.differences.map((each) => difference(each, titles)),
  ];
}

export function replay({ id }) {
  const result = h('div.stack', { 'aria-live': 'polite' });
  const flow = select({ name: 'flow' }, [['', 'the recorded one']]);
  const other = h('input', { name: 'other', required: true });
  const ask = async (action, body, titles) => {
    show(result);
    show(result, findings(await post(`${runPath(id)}/${action}`, body), titles));
  };
  let filled = false;
  return {
    element: [h('div.columns.even', null,
      h('section.card', null, h('h2', null, 'Replay'), note('Runs the flow again on its recorded effects. No tool is called.'),
        form(() => ask('replay', { flow: flow.value || undefined }, ['Recorded', 'Replayed']),
          h('div.line', null, field('Manifest', flow), h('button.primary', { value: 'replay' }, 'Replay')))),
      h('section.card', null, h('h2', null, 'Compare'), note("Judges another run under this one's tolerances."),
        form(() => ask('compare', { other: other.value.trim() }, [id, other.value.trim()]),
          h('div.line', null, field('Other run', other), h('button.primary', { value: 'compare' }, 'Compare'))))),
    result],
    async update(run) {
      if (filled) return;
      const { flows } = await get('/flows');
      filled = true;
      flow.append(...flows.filter((offered) => offered.flow === run.flow).map(() => new Option("the host's, as it is now", run.flow)));
      other.value = run.source ?? run.successors[0] ?? '';
    },
  };
}

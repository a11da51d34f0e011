// The tenant at a glance: what needs attention now, and spending, failures and waiting times by day.

import { get, query } from './api.js';
import { card, counted, duration, h, note, number, roughly, row, svg, table } from './dom.js';
import { field, filters, select } from './forms.js';

const [WIDTH, HEIGHT] = [300, 80];

const dayName = (date) => new Date(`${date}T00:00`).toLocaleDateString(undefined, { month: 'short', day: 'numeric' });

/** A bar for each day, from zero. The same figures stand in a table, for those who cannot see or point at a bar. */
function chart(title, state, days, { size, label, summary }) {
  const highest = days.reduce((most, day) => (size(day) > size(most) ? day : most));
  const step = WIDTH / days.length;
  const bar = (day, i) => {
    const height = size(day) > 0 ? Math.max(1.5, (HEIGHT * size(day)) / size(highest)) : 0;
    return svg('rect', { x: (i + 0.1) * step, y: HEIGHT - height, width: 0.8 * step, height }, svg('title', null, `${dayName(day.date)}: ${label(day)}`));
  };
  return card(title, h('p.figure', null, summary), note(size(highest) > 0 ? `Highest: ${label(highest)}, on ${dayName(highest.date)}` : 'None in these days'),
    svg('svg', { class: 'chart', viewBox: `0 0 ${WIDTH} ${HEIGHT}`, preserveAspectRatio: 'none', role: 'img', 'aria-label': `${title} by day`, 'data-state': state }, days.map(bar)),
    h('div.axis.muted', null, h('small', null, dayName(days[0].date)), h('small', null, dayName(days.at(-1).date))),
    row('By day', () => table(['Day', title], days.map((day) => [dayName(day.date), label(day)]))));
}

const tile = (count, label, href) => h('a.card.tile', { href }, h('span.figure', null, number(count)), ' ', label);

export async function dashboard({ parameters: { days: asked = '14', flow } }) {
  const total = (path, filter) => get(path, { ...filter, flow, limit: 1 }).then((page) => page.total);
  const [{ days }, inbox, blocked, running] = await Promise.all([
    get('/statistics', { days: asked, flow, zone: Intl.DateTimeFormat().resolvedOptions().timeZone }),
    total('/inbox'), total('/runs', { status: 'blocked', count: true }), total('/runs', { status: 'running', count: true })]);
  const sum = (size) => Number(days.reduce((all, day) => all + size(day), 0).toPrecision(12));
  const answered = sum((day) => day.answered);
  const counters = [...new Set(days.flatMap((day) => Object.keys(day.spent)))].sort((a, b) => (b === 'money') - (a === 'money') || a.localeCompare(b));
  const spending = (counter) => {
    const size = (day) => roughly(day.spent[counter] ?? 0);
    return chart(`Spent: ${counter}${counter === 'time' ? ', in seconds' : ''}`, 'running', days, { size, label: (day) => number(day.spent[counter] ?? 0), summary: number(sum(size)) });
  };
  return [
    h('h1', null, 'Overview'),
    filters('#/overview',
      field('Days', select({ name: 'days' }, [...new Set(['7', '14', '30', '90', asked])].map((each) => [each]), asked)),
      field('Flow', h('input', { name: 'flow', value: flow, placeholder: 'any' }))),
    h('div.grid', null, tile(inbox, 'need a person', `#/inbox${query({ flow })}`), tile(blocked, 'blocked', `#/operations/blocked${query({ flow })}`),
      tile(running, 'running', `#/runs${query({ status: 'running', flow })}`)),
    note('A run counts on the day when it started, and dry runs are left out. One that is running adds its spending when it next stops.',
      days.length < Number(asked) && ` There are too many runs to add up more than ${counted(days.length, 'day')}.`),
    h('div.grid', null,
      chart('Failures', 'failed', days, {
        size: (day) => day.failed,
        label: (day) => `${number(day.failed)} of ${number(day.runs)}`,
        summary: `${number(sum((day) => day.failed))} of ${counted(sum((day) => day.runs), 'run')}`,
      }),
      chart('Mean wait for a person', 'waiting', days, {
        size: (day) => day.answered && day.waitedSeconds / day.answered,
        label: (day) => (day.answered ? duration(day.waitedSeconds / day.answered) : 'no wait closed'),
        summary: answered ? `${duration(sum((day) => day.waitedSeconds) / answered)}, over ${counted(answered, 'wait')}` : 'No wait has closed',
      }),
      counters.map(spending)),
  ];
}

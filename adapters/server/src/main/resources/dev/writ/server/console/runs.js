// The list of runs. Its filters are in the address, so a view can be kept or sent on.

import { get, query } from './api.js';
import { badge, field, form, h, note, runLink, select, time } from './dom.js';

const STATUSES = ['running', 'waiting', 'blocked', 'succeeded', 'failed', 'cancelled'];

/** The start of a day in the viewer's time zone, or of the day after. */
function instant(date, days) {
  const day = new Date(`${date}T00:00`);
  day.setDate(day.getDate() + days);
  return day.toISOString();
}

export async function runs({ after, ...filter }) {
  const [page, { flows }] = await Promise.all([
    get('/runs', {
      status: filter.status,
      flow: filter.flow,
      since: filter.from && instant(filter.from, 0),
      before: filter.to && instant(filter.to, 1),
      after,
      limit: 50,
    }),
    get('/flows'),
  ]);
  const apply = (element) => {
    const address = `#/runs${query(Object.fromEntries(new FormData(element)))}`;
    if (location.hash === address) dispatchEvent(new Event('hashchange'));
    else location.hash = address;
  };
  return [
    h('h1', null, 'Runs'),
    form(apply, h('div.line.filters', null,
      field('Status', select({ name: 'status' }, [['', 'any'], ...STATUSES.map((status) => [status, status])], filter.status)),
      field('Flow', h('input', { name: 'flow', list: 'flows', value: filter.flow, placeholder: 'any' })),
      h('datalist', { id: 'flows' }, flows.map(({ flow }) => h('option', { value: flow }))),
      field('From', h('input', { name: 'from', type: 'date', value: filter.from, max: '9999-01-01' })),
      field('To', h('input', { name: 'to', type: 'date', value: filter.to, max: '9999-01-01' })),
      h('button', null, 'Filter'))),
    page.runs.length
      ? h('table.runs', null,
        h('thead', null, h('tr', null, ['Run', 'Status', 'Flow', 'Started', 'Last event'].map((name) => h('th', { scope: 'col' }, name)))),
        h('tbody', null, page.runs.map((run) =>
          h('tr', null, [runLink(run.run), badge(run.status), run.flow, time(run.started), time(run.updated)].map((cell) => h('td', null, cell))))))
      : note('No run matches.'),
    h('nav.pager', { 'aria-label': 'Pages' },
      after && h('a.button', { href: `#/runs${query(filter)}` }, 'Newest'),
      page.next && h('a.button', { href: `#/runs${query({ ...filter, after: page.next })}` }, 'Older')),
  ];
}

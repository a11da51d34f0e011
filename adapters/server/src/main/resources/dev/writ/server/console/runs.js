// Lists of runs, and the search for them.

import { get, query, sessionPath } from './api.js';
import { badge, code, h, note, quoted, runLink, table, time, words } from './dom.js';
import { field, filters, oneOrAny } from './forms.js';

const STATUSES = ['running', 'waiting', 'blocked', 'succeeded', 'failed', 'cancelled'];

const state = ({ status, mode, waitingFor = [], wake, blockedBy }) => [
  badge(status), mode && mode !== 'live' && [' ', badge(mode)],
  h('small.muted.why', null, blockedBy ? ['by ', code(blockedBy)] : waitingFor.length > 0 && ['for ', waitingFor.map(words).join(', '),
    wake && waitingFor.every((kind) => kind === 'timer' || kind === 'limit') && [', until ', time(wake)]]),
];

/** One page of the runs that a filter finds, with links that keep the address's other parameters. */
export async function runList(path, { after, ...parameters }, filter, { empty, link = ({ run }) => runLink(run), action } = {}) {
  const page = await get('/runs', { ...filter, after, limit: 50 });
  const cells = (run) => [link(run), state(run), quoted(run.flow), time(run.started), action ? action(run) : time(run.updated)];
  return {
    total: page.total,
    element: h('div', null,
      page.runs.length ? table(['Run', 'Status', 'Flow', 'Started', action ? 'Action' : 'Last event'], page.runs.map(cells)) : note(empty),
      h('nav.pager', { 'aria-label': 'Pages' },
        after && h('a.button', { href: `${path}${query(parameters)}` }, 'Newest'),
        page.next && h('a.button', { href: `${path}${query({ ...parameters, after: page.next })}` }, 'Older'))),
  };
}

/** The start of a day in the viewer's time zone, or of the day after. */
function instant(date, days) {
  const day = new Date(`${date}T00:00`);
  day.setDate(day.getDate() + days);
  return day.toISOString();
}

/** The index takes a number and its text for one value, so a search needs no types. */
async function search(title, path, parameters, only, options) {
  const { id, name, value, status, flow, from, to } = parameters;
  const { flows } = await get('/flows');
  const names = [...new Set(flows.flatMap((each) => Object.keys(each.context)))];
  const key = name || (names.length === 1 ? names[0] : '');
  const filter = { id, status, flow, only, since: from && instant(from, 0), before: to && instant(to, 1), context: value && JSON.stringify({ [key]: value }) };
  const input = (attributes) => h('input', { value: parameters[attributes.name], autocomplete: 'off', ...attributes });
  return [
    h('h1', null, title),
    filters(path,
      field('Id begins with', input({ name: 'id' })),
      field('Context name', input({ name: 'name', list: 'names', placeholder: names.length === 1 && names[0] })),
      h('datalist', { id: 'names' }, names.map((each) => h('option', { value: each }))),
      field('Context value', input({ name: 'value' })),
      field('Status', oneOrAny('status', STATUSES.map((each) => [each]), status)),
      field('Flow', input({ name: 'flow', list: 'flows', placeholder: 'any' })),
      h('datalist', { id: 'flows' }, flows.map((each) => h('option', { value: each.flow }))),
      field('From', input({ name: 'from', type: 'date', max: '9999-01-01' })),
      field('To', input({ name: 'to', type: 'date', max: '9999-01-01' }))),
    (value ? key : !name) ? (await runList(path, parameters, filter, options)).element : h('p.wrong', null, 'A search by context needs both a name, such as customer, and its whole value.'),
  ];
}

export const runs = ({ parameters }) => search('Runs', '#/runs', parameters, '', { empty: 'No run matches.' });

export const sessions = ({ parameters }) => search('Sessions', '#/sessions', parameters, 'sessions',
  { empty: 'No session matches.', link: ({ session }) => h('a.id', { href: `#${sessionPath(session)}` }, session) });

// What needs a person, the longest wait first. It says that nothing waits only on the word of a reply that has just come.

import { get, poll, query, session } from './api.js';
import { cardList } from './cards.js';
import { code, counted, failure, h, note, number, patch, quoted, runLink, time } from './dom.js';
import { field, filters, oneOrAny } from './forms.js';

const KINDS = [['approval', 'approvals'], ['signal', 'questions'], ['in_doubt', 'writes in doubt'], ['budget', 'budgets'], ['blocked', 'blocked runs']];

const paused = ({ rule, actor, reason, since }) =>
  note(code(rule), ' has been paused by ', quoted(actor), ' since ', time(since), '. Its calls wait. ', quoted(reason));

function headline({ total, isFiltered, error }) {
  if (error) return failure({ message: `The inbox could not be read, so more may be waiting than it shows. It keeps trying. ${error}` });
  if (total > 0) return h('p', null, counted(total, 'run needs', 'runs need'), ' a person', isFiltered && ' within this filter', '.');
  return isFiltered ? h('p', null, 'Nothing within this filter. ', h('a', { href: '#/inbox' }, 'Show everything')) : h('p', null, 'Nothing waits for a person.');
}

export async function inbox({ parameters: { after, kind, role, flow }, signal }) {
  const filter = { kind, role, flow };
  const isFiltered = Boolean(kind || role || flow);
  const [count, read, pauses, overflow, pages] = [h('div.count', { 'aria-live': 'polite' }), h('small.muted'), h('div'), h('div'), h('div')];
  const cards = cardList(() => refresh());
  let asked = 0;
  async function refresh() {
    const turn = ++asked;
    try {
      const [page, now] = await Promise.all([get('/inbox', { ...filter, after, limit: 25 }), get('/pauses')]);
      if (turn !== asked) return;
      patch(count, [{ total: page.total, isFiltered }], headline);
      read.textContent = `As of ${new Date().toLocaleTimeString()}`;
      patch(pauses, now.pauses, paused);
      patch(overflow, page.runs.filter((run) => run.waits > run.waiting.length).map((run) => [run.run, run.waits - run.waiting.length]),
        ([run, more]) => note(runLink(run), ` has ${number(more)} more.`));
      patch(pages, [page.next ?? ''], (next) => h('nav.pager', { 'aria-label': 'Pages' },
        after && h('a.button', { href: `#/inbox${query(filter)}` }, 'Oldest'), next && h('a.button', { href: `#/inbox${query({ ...filter, after: next })}` }, 'Next')));
      await cards.update(page.runs.flatMap((run) => [...run.waiting, ...(run.error ? [{ ...run, id: run.run }] : [])]));
    } catch (error) {
      if (turn === asked) patch(count, [{ error: error.message }], headline);
    }
  }
  const [{ flows }] = await Promise.all([get('/flows'), refresh()]);
  // A tab that was out of view has not looked, so its count is gone until it has.
  document.addEventListener('visibilitychange', () => document.hidden && patch(count, ['Looking…'], note), { signal });
  poll(3000, signal, refresh);
  return [
    h('div.title', null, h('h1', null, 'Inbox'), read),
    filters('#/inbox',
      field('Kind', oneOrAny('kind', KINDS, kind)),
      field('Needs the role', h('input', { name: 'role', list: 'roles', value: role, placeholder: 'any' })),
      h('datalist', { id: 'roles' }, session.caller.approverRoles.map((value) => h('option', { value }))),
      field('Flow', h('input', { name: 'flow', list: 'flows', value: flow, placeholder: 'any' })),
      h('datalist', { id: 'flows' }, flows.map((each) => h('option', { value: each.flow })))),
    count, pauses, cards.element, overflow, pages,
  ];
}

// What waits for a person. Cards never move by themselves, or a click could land on another one's button.

import { get, pause, post, runPath, session } from './api.js';
import { badge, facts, failure, form, h, note, number, runHref, runLink, section, show, time } from './dom.js';
import { waitCard } from './waits.js';

const ENDED = 'failed,cancelled';

/** A page can be empty and have a next, so this reads on, within reason, until it has something. */
async function find(status, after, pages) {
  const page = await get('/inbox', { status, after, limit: 25 });
  return page.runs.length || !page.next || pages === 1 ? page : find(status, page.next, pages - 1);
}

function blocked(run) {
  const resume = async () => {
    await post(`${runPath(run.run)}/resume`);
    location.hash = runHref(run.run);
  };
  return h('article.card.wait', null, h('header', null, h('h3', null, 'This run cannot go on'), badge('blocked')),
    facts({ Run: [runLink(run.run), ` of ${run.flow}`] }), failure(run.error), session.may('operator') && form(resume, h('button', null, 'Resume')));
}

function cards(page, status, nothing) {
  const older = async (element) => element.replaceWith(cards(await find(status, page.next, 8), status, 'Nothing in those either.'));
  return h('div.stack', null,
    page.runs.map((run) => [
      run.error && blocked(run),
      run.waiting.map((wait) => waitCard(run.run, wait, { flow: run.flow, answered() {} })),
      run.waits > run.waiting.length && note(runLink(run.run), ` has ${number(run.waits - run.waiting.length)} more.`),
    ]),
    !page.runs.length && note(nothing),
    page.next && form(older, h('button', null, 'Look at older runs')));
}

const paused = ({ rule, actor, reason, since }) =>
  note(h('code', null, rule), ` has been paused by ${actor} since `, time(since), '. Its calls wait. ', reason);

const needs = (page) => page.runs.flatMap((run) => [...run.waiting.map((wait) => wait.id), ...(run.error ? [run.run] : [])]);

export async function inbox(signal) {
  const open = h('div');
  const ended = h('div');
  const news = h('button', { hidden: true, onclick: () => dispatchEvent(new Event('hashchange')) }, 'Show what is new');
  let shown;
  const draw = (page) => {
    shown = needs(page);
    show(open, cards(page, '', page.next ? 'Nothing in the latest runs.' : 'Nothing waits for a person.'));
  };
  const [first, { pauses }] = await Promise.all([find('', '', 8), get('/pauses')]);
  draw(first);
  find(ENDED, '', 2).then((page) => cards(page, ENDED, page.next ? 'None in the latest of them.' : 'None.'), failure)
    .then((content) => show(ended, content));
  (async () => {
    for (await pause(5000); !signal.aborted; await pause(5000)) {
      const page = !document.hidden && (await find('', '', 1).catch(() => null));
      if (!page || needs(page).every((id) => shown.includes(id))) continue;
      if (open.parentNode?.querySelector('.wait')) news.hidden = false;
      else draw(page);
    }
  })();
  return [h('div.title', null, h('h1', null, 'Inbox'), h('span', { 'aria-live': 'polite' }, news)), pauses.map(paused), open,
    section('Writes in doubt in runs that have ended', ended)];
}

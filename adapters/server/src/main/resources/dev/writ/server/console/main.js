// Signs in, and shows the page that the address names.

import { get, reload, session } from './api.js';
import { dashboard } from './charts.js';
import { chat } from './chat.js';
import { failure, h, note, quoted, row, show } from './dom.js';
import { flows, start } from './flows.js';
import { field, form } from './forms.js';
import { inbox } from './inbox.js';
import { operations } from './operations.js';
import { run } from './run.js';
import { runs, sessions } from './runs.js';

/** A page is built from the rest of its path, its parameters, and a signal that aborts when it is left. */
const PAGES = {
  inbox: ['Inbox', inbox],
  overview: ['Overview', dashboard],
  runs: ['Runs', (address) => (address.path.length ? run : runs)(address)],
  sessions: ['Sessions', (address) => (address.path.length ? chat : sessions)(address)],
  flows: ['Flows', flows],
  operations: ['Operations', operations],
  start: ['Start', start, 'operator'],
};

const page = document.getElementById('page');
let leaving = new AbortController();

function signIn(hostPage) {
  const token = h('input', { type: 'password', name: 'token', required: true, autocomplete: 'current-password', pattern: '\\s*[!-~]+\\s*' });
  const enter = async () => {
    session.remember(token.value.trim());
    session.caller = await get('/me').catch((error) => {
      session.forget();
      throw error;
    });
    await navigate();
  };
  const byToken = form(enter, field('Token', token, 'It is kept in this tab, until you close it or sign out.'), h('button.primary', null, 'Sign in'));
  // The host's sign-in does not see the part of the address that names a page, so it cannot come back to it.
  const leave = () => sessionStorage.setItem('writ.page', location.hash);
  return h('div.card.narrow', null, h('h1', null, 'Sign in'),
    hostPage ? [h('p', null, h('a.button.primary', { href: hostPage, onclick: leave }, 'Sign in')), row('Use a token', () => byToken)] : byToken);
}

function signOut() {
  const hostPage = !session.token() && session.caller.signOut;
  session.forget();
  sessionStorage.clear();
  if (hostPage) location.assign(hostPage);
  else reload();
}

function masthead(current) {
  const caller = session.caller;
  const link = ([name, [label, , role = 'viewer']]) => session.may(role) && h('a', { href: `#/${name}`, 'aria-current': name === current && 'page' }, label);
  show(document.getElementById('top'), h('strong', null, 'Writ'), caller && [
    h('nav', { 'aria-label': 'Main' }, Object.entries(PAGES).map(link)),
    h('span.who.muted', null, quoted(caller.name), `, ${caller.role} of ${caller.tenant}`),
    (session.token() || caller.signOut) && h('button.quiet', { onclick: signOut }, 'Sign out'),
  ]);
}

async function build(name, path, parameters, signal) {
  try {
    // The host's own sign-in may know the browser without a token.
    session.caller ??= await get('/me');
  } catch (error) {
    if (error.status !== 401) throw error;
    session.forget();
    return signIn(error.signIn);
  }
  if (!Object.hasOwn(PAGES, name)) return [h('h1', null, 'No such page'), note('Choose one above.')];
  return PAGES[name][1]({ path: path.filter(Boolean).map(decodeURIComponent), parameters, signal });
}

async function navigate() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [path, ...search] = (location.hash.slice(2) || 'inbox').split('?');
  const [name, ...rest] = path.split('/');
  page.ariaBusy = 'true';
  const content = await build(name, rest, Object.fromEntries(new URLSearchParams(search.join('?'))), signal)
    .catch((error) => [h('h1', null, 'This cannot be shown'), failure(error), h('button', { onclick: reload }, 'Try again')]);
  if (signal.aborted) return;
  masthead(name);
  show(page, content);
  page.ariaBusy = 'false';
  const heading = page.querySelector('h1');
  document.title = `${heading.textContent} · Writ`;
  heading.tabIndex = -1;
  scrollTo(0, 0);
  page.querySelector('[data-latest] > :last-child')?.scrollIntoView();
  (page.querySelector('[name=token], .tabs [aria-current]') ?? heading).focus({ preventScroll: true });
}

const left = new URLSearchParams(location.search).get('page')?.replace(/^/, '#') ?? sessionStorage.getItem('writ.page');
sessionStorage.removeItem('writ.page');
if (left && !location.hash) history.replaceState(null, '', location.pathname + left);
addEventListener('hashchange', navigate);
navigate();

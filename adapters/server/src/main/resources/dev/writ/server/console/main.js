// Signs in, and shows the page that the address names.

import { get, session } from './api.js';
import { failure, field, form, h, note, show } from './dom.js';
import { inbox } from './inbox.js';
import { run } from './run.js';
import { runs } from './runs.js';
import { start } from './start.js';

const page = document.getElementById('page');
let leaving = new AbortController();

function signIn() {
  const token = h('input', { type: 'password', name: 'token', required: true, autocomplete: 'current-password', pattern: '\\s*[!-~]+\\s*' });
  const enter = async () => {
    session.remember(token.value.trim());
    session.caller = await get('/me');
    await navigate();
  };
  return h('div.card.narrow', null, h('h1', null, 'Sign in'),
    form(enter, field('Token', token, 'It is kept in this tab, until you close it or sign out.'), h('button.primary', null, 'Sign in')));
}

function signOut() {
  session.forget();
  navigate();
}

function masthead(current) {
  const link = (name, label) => h('a', { href: `#/${name}`, 'aria-current': name === current && 'page' }, label);
  const caller = session.caller;
  show(document.getElementById('top'), h('strong', null, 'Writ'), caller && [
    h('nav', { 'aria-label': 'Main' }, link('inbox', 'Inbox'), link('runs', 'Runs'), session.may('operator') && link('start', 'Start')),
    h('span.who.muted', null, `${caller.name}, ${caller.role} of ${caller.tenant}`),
    h('button.quiet', { onclick: signOut }, 'Sign out'),
  ]);
}

async function build(name, path, parameters, signal) {
  // The host's own authentication may know the browser without a token.
  session.caller ??= await get('/me').catch((error) => (error.status === 401 ? null : Promise.reject(error)));
  const [id, tab] = path.map(decodeURIComponent);
  if (!session.caller) return signIn();
  if (name === 'inbox') return inbox(signal);
  if (name === 'start') return start(id);
  if (name === 'runs') return id ? run(id, tab ?? '', parameters, signal) : runs(parameters);
  return [h('h1', null, 'No such page'), note('Choose one above.')];
}

async function navigate() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [path, search] = (location.hash.slice(2) || 'inbox').split('?');
  const [name, ...rest] = path.split('/');
  page.ariaBusy = 'true';
  const content = await build(name, rest, Object.fromEntries(new URLSearchParams(search)), signal)
    .catch((error) => [h('h1', null, 'This cannot be shown'), failure(error)]);
  if (signal.aborted) return;
  masthead(name);
  show(page, content);
  page.ariaBusy = 'false';
  const heading = page.querySelector('h1');
  document.title = `${heading.textContent} · Writ`;
  heading.tabIndex = -1;
  scrollTo(0, 0);
  (page.querySelector('[name=token], .tabs [aria-current]') ?? heading).focus({ preventScroll: true });
}

addEventListener('hashchange', navigate);
navigate();

// A run's page. It follows the run's events, and redraws only what has changed.

import { download, follow, freshId, get, go, pause, post, runPath, session } from './api.js';
import { replay } from './diff.js';
import { badge, failure, h, note, number, patch, quoted, runHref, show, tabs, time } from './dom.js';
import { dialog, form, report } from './forms.js';
import { release } from './operations.js';
import { overview } from './overview.js';
import { calls, children, conversations, decisions, oneWait, steps, timeline, verifications } from './parts.js';
import { control } from './schema.js';

/** A tab gives its element, and a function that brings it up to date. One with no label is reached only by its address. */
const TABS = {
  '': ['Overview', overview],
  decisions: ['Decisions', decisions],
  steps: ['Steps', steps],
  calls: ['Calls', calls],
  timeline: ['Timeline', timeline],
  conversations: ['Conversations', conversations],
  verifications: ['Verifications', verifications],
  children: ['Children', children],
  replay: ['Replay', replay],
  waits: [null, oneWait],
};

const DERIVATIONS = {
  retry: ['Retry', 'Executes the steps that did not succeed, and those after them.'],
  repair: ['Repair', "Like a retry, on the host's flow as it is now."],
  fork: ['Fork', 'Executes every step again. Its writes happen again.'],
  compensate: ['Compensate', "Undoes the run with its steps' declared inverses."],
};

const isFinished = ({ status }) => ['succeeded', 'failed', 'cancelled'].includes(status);

function plan({ items }) {
  const worst = [...items.filter(({ action }) => action === 'block'), ...items.filter(({ action }) => action !== 'block')];
  return h('div.rows.preview', { tabindex: '0' },
    worst.slice(0, 200).map((item) => h('div.row', null, h('div.head', null, badge(item.action), h('code', null, item.step), h('span.muted', null, item.reason)))),
    items.length > 200 && note(`And ${number(items.length - 200)} more.`));
}

/** Nothing is derived but what was previewed, so a change to the inputs is previewed again. */
async function derive(id, kind) {
  const [title, meaning] = DERIVATIONS[kind];
  const path = `${runPath(id)}/${kind}`;
  const request = { id: freshId(`${id}-${kind}`) };
  const inputs = ['repair', 'fork'].includes(kind) && control('Changed inputs', { type: 'object' }, { name: 'inputs', required: false });
  const preview = h('div');
  let previewed;
  const look = async (changed) => {
    show(preview, plan(await post(path, { inputs: changed, preview: true })));
    previewed = JSON.stringify(changed);
  };
  await look(undefined);
  dialog(`${title} ${id}`, [h('p', null, meaning), preview, inputs && inputs.element], h('button.primary', null, title), async (reason) => {
    const changed = inputs ? inputs.read() : undefined;
    if (JSON.stringify(changed) !== previewed) {
      await look(changed);
      throw new Error(`The preview now has your inputs. Check it, and press ${title} again.`);
    }
    go(runHref((await post(path, { ...request, inputs: changed, reason })).run));
  });
}

function actions(id, { status, mode, inSession, held }, refresh, outcome) {
  const path = runPath(id);
  const told = (done, already) => (changed) => {
    refresh();
    return () => report(outcome, changed, changed ? done : `That changed nothing: ${already}`);
  };
  const cancel = async (reason) => told('You cancelled the run.', 'the run had ended, or somebody had cancelled it.')((await post(`${path}/cancel`, { reason })).changed);
  const act = {
    envelope: () => download(`${path}/envelope`, `${id}.writ`),
    resume: () => post(`${path}/resume`).then(refresh),
    release: () => release(id, told('You released the run.', 'the run was not held any more.')),
    cancel: () => dialog(`Cancel ${id}`, h('p', null, 'This stops the run for good, and voids its approvals. It undoes nothing.'), h('button.danger', null, 'Cancel the run'), cancel),
  };
  const button = (value, label) => h('button', { value }, label);
  const offered = Object.entries(DERIVATIONS).filter(([kind]) => !inSession && mode !== 'observe' && (kind !== 'retry' || status !== 'succeeded'));
  return form((element, { value }) => (act[value] ? act[value]() : derive(id, value)), h('div.line', null,
    session.may('operator') && (isFinished({ status })
      ? offered.map(([kind, [label]]) => button(kind, label))
      : [held && button('release', 'Release'), button('resume', 'Resume'), button('cancel', 'Cancel')]),
    button('envelope', 'Download the envelope')));
}

export async function run({ path: [id, tab = '', ...rest], parameters, signal }) {
  if (!Object.hasOwn(TABS, tab)) throw new Error(`A run has no tab named ${tab}.`);
  const [state, about, tools, outcome, trouble] = [h('span.line', { 'aria-live': 'polite' }), h('div'), h('div.actions'), h('div'), h('div')];
  const view = TABS[tab][1]({ id, tab, rest, parameters, refresh: () => refresh() });
  const draw = async () => {
    const now = await get(`${runPath(id)}/overview`);
    await view.update(now);
    patch(state, [now.idle ? 'idle' : now.status, ...(now.mode === 'live' ? [] : [now.mode])], badge);
    patch(tools, [{ status: isFinished(now) ? now.status : 'running', mode: now.mode, inSession: Boolean(now.session), held: now.held }],
      (kind) => actions(id, kind, refresh, outcome));
    patch(about, [{ error: now.error, idle: now.idle, held: now.held }], ({ error, idle, held }) =>
      h('div', null, note(quoted(now.flow), ', started ', time(now.started)),
        held && h('p.unchanged', null, 'The store was restored while this run was unfinished. It holds its writes until they are cleared or it is released.'),
        idle && note(error ? 'The last turn failed, and the session waits for its next message.' : 'The session waits for its next message.'),
        error && failure(error)));
    return now;
  };
  let stale = false;
  let busy = false;
  async function refresh() {
    stale = true;
    if (busy) return;
    for (busy = true; stale && !signal.aborted; await pause(300)) {
      stale = false;
      await draw().then(() => show(trouble), (error) => {
        stale = error.status === undefined || error.status === 429 || error.status === 503;
        show(trouble, failure(error));
        return pause(1000);
      });
    }
    busy = false;
  }
  const first = await draw();
  if (!isFinished(first)) {
    follow(id, first.counts.events, signal, refresh, (connected) =>
      show(trouble, !connected && failure({ message: 'The page has lost the run’s events, and may be out of date. It keeps trying.' })));
  }
  return [
    h('div.title', null, h('h1.id', null, id), state, tools), about, outcome, trouble,
    tabs('Parts of the run', Object.entries(TABS).filter(([, [label]]) => label).map(([name, [label]]) => [name, label, runHref(id, name)]), tab),
    view.element,
  ];
}

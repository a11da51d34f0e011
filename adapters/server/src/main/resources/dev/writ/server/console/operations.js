// What holds across a tenant's runs, and what an operator does to many of them.

import { get, post, runPath, session } from './api.js';
import { badge, code, counted, duration, facts, failure, h, note, number, quoted, runLink, show, table, tabs, time } from './dom.js';
import { dialog, field, filters, form, keepDraft, reasonField, report } from './forms.js';
import { runList } from './runs.js';
import { usage } from './waits.js';

const button = (label, about, onclick) => session.may('operator') && h('button', { type: 'button', 'aria-label': `${label} ${about}`, onclick }, label);

async function pauses() {
  const [all, outcome] = [h('div'), h('div')];
  const change = async (action, rule, reason) => {
    const now = await post(`/${action}`, { rule, reason });
    const standing = now.pauses.find((each) => each.rule === rule);
    draw(now);
    return () => report(outcome, now.changed, now.changed ? [`You ${action}d `, code(rule), '.']
      : ['That changed nothing: ', code(rule), standing ? [' had been paused by ', quoted(standing.actor), '.'] : ' was not paused any more.']);
  };
  const unpause = (rule) => dialog(`Unpause ${rule}`, h('p', null, 'The calls that it holds go out.'), h('button.primary', null, 'Unpause'), (reason) => change('unpause', rule, reason));
  const draw = (now) => show(all, now.pauses.length
    ? table(['Rule', 'Paused by', 'Since', 'Reason', ''], now.pauses.map(({ rule, actor, since, reason }) =>
      [code(rule), quoted(actor), time(since), quoted(reason), button('Unpause', rule, () => unpause(rule))]))
    : note('Nothing is paused.'));
  const [now, { flows }] = await Promise.all([get('/pauses'), get('/flows')]);
  const plans = await Promise.all(flows.slice(0, 20).map(({ flow }) => get(`/flows/${encodeURIComponent(flow)}`)));
  const pausing = form(async (element) => {
    const tell = await change('pause', element.elements.rule.value.trim(), element.elements.reason.value);
    element.reset();
    forget();
    tell();
  }, field('Calls to hold', h('input', { name: 'rule', required: true, list: 'rules', autocomplete: 'off' }), 'Such as tool:refund, tool:mail.* or action:publish. They wait in every run until you unpause.'),
  h('datalist', { id: 'rules' }, [...new Set(plans.flatMap((plan) => Object.keys(plan.tools)))].map((tool) => h('option', { value: `tool:${tool}` }))),
  reasonField(), h('button.primary', null, 'Pause'));
  const forget = keepDraft(pausing, 'pause');
  draw(now);
  return [outcome, all, session.may('operator') && h('section.card.spaced', null, h('h2', null, 'Pause calls'), pausing)];
}

const OVER = { deny: 'is denied', ask: 'needs an approval', wait: 'waits for room' };

/** A limit with a key has a count for each value, which is looked up by the address. */
async function limit(found, parameters) {
  const { limit: name, flow, definition: { tool, action, 'command-prefix': prefix, when, sum, counter, per, within, max, over = 'deny', because } } = found;
  const keys = [per ?? []].flat();
  const isAsked = parameters.limit === name && parameters.flow === flow;
  const key = keys.map((unused, i) => (isAsked ? parameters[`key${i}`] ?? '' : ''));
  const use = !keys.length ? usage(found)
    : isAsked && (await post('/usage', { limit: name, flow, key }).then((now) => usage({ ...found, ...now }), failure));
  return h('article.card', { 'data-limit': name },
    h('header', null, h('h3', null, code(name)), h('span.muted', null, flow ? ['of ', quoted(flow)] : 'of the ceiling')),
    facts({
      Calls: [code(tool ?? action ?? prefix) ?? 'all', when && [' when ', code(when)]],
      Allows: [number(max), ' ', code(sum ?? counter) ?? 'calls', keys.length > 0 && [' for each ', code(keys.join(', '))], within ? ` in any ${within}` : ' for good'],
      'A call past it': OVER[over],
      Because: because,
    }),
    keys.length > 0 && filters('#/operations/limits', h('input', { type: 'hidden', name: 'limit', value: name }), h('input', { type: 'hidden', name: 'flow', value: flow }),
      keys.map((each, i) => field(`Use for ${each}`, h('input', { name: `key${i}`, required: true, value: key[i] })))),
    use);
}

async function limits(parameters) {
  const all = (await get('/limits')).limits;
  return all.length ? h('div.stack', null, await Promise.all(all.map((each) => limit(each, parameters)))) : note('Neither the ceiling nor a registered flow has a limit.');
}

async function schedules() {
  const all = (await get('/schedules')).schedules;
  return all.length ? table(['Schedule', 'Flow', 'When', 'Next', 'Last'], all.map(({ name, flow, cron, zone, next, last, lastRun, error }) =>
    [quoted(name), quoted(flow), [code(cron), h('small.muted.why', null, zone)], time(next),
      [last ? time(last) : 'Not yet', lastRun && h('div', null, runLink(lastRun)), error && failure(error)]])) : note('This host has no schedule for your tenant.');
}

async function subscriptions() {
  const all = (await get('/subscriptions')).subscriptions;
  const state = ({ served, failure: failed, owed }) => (!served ? 'unserved' : failed ? 'failing' : owed ? 'behind' : 'up_to_date');
  return all.length ? table(['Subscription', 'Events', 'State', 'Owed', 'Lag'], all.map((each) =>
    [quoted(each.name), each.types.join(', '), [badge(state(each)), !each.served && h('small.muted.why', null, 'No live node delivers it.'), each.failure && failure({ message: each.failure })],
      number(each.owed), each.owed ? duration(each.lagSeconds) : 'None'])) : note('There is no subscription.');
}

async function blocked(parameters) {
  const filter = { flow: parameters.flow, blockedBy: parameters.cause };
  const [all, outcome] = [h('div'), h('div')];
  const resume = async (reason) => {
    const tried = [];
    for (let page = { more: true }; page.more;) {
      page = await post('/resume', { ...filter, reason, after: page.next });
      tried.push(...page.runs);
    }
    const refused = tried.filter(({ error }) => error);
    await draw();
    return () => {
      report(outcome, tried.length > refused.length, tried.length ? `You resumed ${counted(tried.length - refused.length, 'run')}. One whose cause still stands is blocked again.` : 'No run was blocked any more.');
      outcome.append(h('div', null, refused.length > 0 && h('p', null, `${number(refused.length)} could not be resumed.`), refused.slice(0, 20).map(({ run, error }) => [runLink(run), failure(error)])));
    };
  };
  async function draw() {
    const { element, total } = await runList('#/operations/blocked', parameters, { ...filter, status: 'blocked', count: true }, { empty: 'No blocked run matches.' });
    const ask = () => dialog('Resume blocked runs', h('p', null, `Every blocked run that this filter finds is tried again. There ${total === 1 ? 'is' : 'are'} ${number(total)} now. Mend the cause first.`),
      h('button.primary', null, 'Resume them'), resume);
    show(all, total > 0 && h('p.line.verdict', null, `${counted(total, 'run is', 'runs are')} blocked.`, button('Resume all', 'of them', ask)), element);
  }
  await draw();
  return [filters('#/operations/blocked', field('Flow', h('input', { name: 'flow', value: parameters.flow, placeholder: 'any' })),
    field('Cause', h('input', { name: 'cause', value: parameters.cause, placeholder: 'any' }))), outcome, all];
}

/** Asks whether to release a restored run. The callback learns whether this release was the one that did it. */
export const release = (run, done) => dialog(`Release ${run}`,
  h('p', null, 'The store was restored from a copy, so it does not know what this run did after the copy was made. Release it only if you know that it made no further write, or a write can happen twice.'),
  h('button.danger', null, 'Release the run'), async (reason) => done((await post(`${runPath(run)}/release`, { reason })).changed));

async function restored(parameters) {
  const [all, outcome] = [h('div'), h('div')];
  const released = (run) => async (changed) => {
    await draw();
    return () => report(outcome, changed, changed ? ['You released ', runLink(run), '.'] : ['That changed nothing: ', runLink(run), ' was not held any more.']);
  };
  const action = session.may('operator') && (({ run }) => button('Release', run, () => release(run, released(run))));
  async function draw() {
    const { element, total } = await runList('#/operations/restored', parameters, { only: 'restored', count: true }, { empty: 'No run is held after a restore.', action });
    show(all, total > 0 && h('p', null, `${counted(total, 'run was', 'runs were')} unfinished when the store was restored. Each holds its writes until they are cleared or it is released.`), element);
  }
  await draw();
  return [outcome, all];
}

const TABS = {
  pauses: ['Pauses', pauses],
  limits: ['Limits', limits],
  schedules: ['Schedules', schedules],
  subscriptions: ['Subscriptions', subscriptions],
  blocked: ['Blocked runs', blocked],
  restored: ['Restored runs', restored],
};

export async function operations({ path: [tab = 'pauses'], parameters }) {
  if (!Object.hasOwn(TABS, tab)) throw new Error(`Operations has no tab named ${tab}.`);
  return [h('h1', null, 'Operations'), tabs('Operations', Object.entries(TABS).map(([name, [label]]) => [name, label, `#/operations/${name}`]), tab), await TABS[tab][1](parameters)];
}

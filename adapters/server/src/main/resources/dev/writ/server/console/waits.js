// Says what a wait is about, in words for somebody who does not program.

import { query, sessionPath, waitPath } from './api.js';
import { badge, code, counted, facts, h, json, meter, note, number, prose, quoted, roughly, row, runHref, runLink, time } from './dom.js';
import { choiceLabel } from './typed.js';
import { message, plain, readable, said } from './values.js';

export const needsPerson = ({ kind }) => ['approval', 'signal', 'in_doubt', 'budget'].includes(kind);

export const person = ({ name, roles }) => [quoted(name), roles.length > 0 && ` (${roles.join(', ')})`];

export const needed = ({ people, roles, notBy }) => [
  counted(people, 'person', 'people'),
  roles.length > 0 && ` with the role ${roles.join(' or ')}`,
  notBy.length > 0 && `, other than ${notBy.join(' and ')}`,
].filter(Boolean).join('');

/** Each value of a context leads to the other runs that have it. */
export const contextFacts = (context) => h('dl.values', null, Object.entries(context).map(([name, value]) => [
  h('dt', null, name),
  h('dd', null, typeof value === 'object' && !JSON.isRawJSON(value) ? plain(value)
    : h('a', { href: `#/runs${query({ name, value: typeof value === 'string' ? value : JSON.stringify(value) })}` }, quoted(choiceLabel(value)))),
]));

const UNITS = { d: 'day', h: 'hour', m: 'minute', s: 'second', ms: 'millisecond' };

/** A limit's window, such as 1d12h, in words. */
export const period = (within) =>
  (within ? `in any ${[...within.matchAll(/(\d+)(ms|[dhms])/g)].map(([, count, unit]) => counted(Number(count), UNITS[unit])).join(' and ').replace(/^1 (\w+)$/, '$1')}` : 'in all');

/** What is left of a limit. The unit is its author's, so only the name can say what is counted. */
export function usage({ limit, left, max, used, waiting, needed: takes, definition: { within, per } }) {
  const over = roughly(takes ?? 0) > roughly(left);
  return h('div.usage', null,
    h('div', null, code(limit), ` has ${number(left)} of ${number(max)} left`, per && ` for this ${[per].flat().map((key) => key.split('.').at(-1)).join(' and ')}`,
      ` ${period(within)}.`,
      takes !== undefined && h(over ? 'strong.wrong' : 'span', null, ` This takes ${number(takes)}${over ? ', which is more than is left' : ''}.`),
      roughly(waiting) > 0 && ` Calls that wait for room need ${number(waiting)}.`),
    meter(`Used of ${limit}`, used, max));
}

const trace = ({ argument, value, set, trusted, origin }) => h('div.trace', null,
  h('div', null, badge(trusted ? 'trusted' : 'not_trusted'), ' ', code(argument.replace(/^input\./, '')), ' is ', code(value)),
  h('div', null, trusted ? ['It is among the known ', quoted(set), ', from ', quoted(origin), '.']
    : ['It is not among the known ', quoted(set), '. Where it first appears: ', quoted(origin), '.']));

const SPEAKERS = { assistant: 'Agent', user: 'User' };

const conversation = ({ omitted, messages }, { run, session }) => h('div.talk', { tabindex: '0', role: 'group', 'aria-label': 'Conversation' }, h('div', null,
  omitted > 0 && note(h('a', { href: session ? `#${sessionPath(session)}` : runHref(run, 'conversations') }, counted(omitted, 'earlier message'))),
  messages.map(({ role, text, cut }) => message(role, SPEAKERS[role] ?? role, role === 'assistant' ? readable(text, (value) => row('An answer as data', () => plain(value))) : prose(text), cut && note('The rest is left out here.')))));

const call = (wait) => [wait.description && prose(wait.description), plain(wait.input, wait.inputSchema),
  wait.amended && note('An approver chose these arguments.')];

function why({ because, rule, reason, tool }) {
  if (because) return because.map((text) => prose(text));
  return rule && tool !== 'writ.escalate' ? ['A rule asks a person about such calls: ', code(rule)] : prose(reason);
}

/** Each kind gives its title, its facts in three groups, and the name of its expiry. */
const KINDS = {
  approval: (wait) => ({
    title: wait.tool === 'writ.escalate' ? 'Accept what verification escalated?' : ['Allow ', code(wait.tool), '?'],
    what: { 'What will happen': call(wait) },
    more: {
      'Why you are asked': why(wait),
      'Where values came from': wait.traces?.map(trace),
      },
    whileOpen: {
      Limits: wait.limits?.map(usage),
      'Approved so far': wait.approvedBy?.map((each) => h('div', null, person(each))),
      'Still needs': wait.needed?.map((each) => h('div', null, needed(each))) ?? 'Any one approver',
    },
  }),
  in_doubt: (wait) => ({
    title: ['Did this call to ', code(wait.tool), ' happen?'],
    what: { 'What was sent': call(wait) },
    more: {
      'What is known': prose(wait.reason),
      'How often': wait.dispatches === 1 ? 'At most once' : `At most ${wait.dispatches} times`,
      'Idempotency key': code(wait.idempotencyKey),
    },
  }),
  signal: (wait) => ({ title: 'A step asks for an answer', what: { Question: said(wait.input.prompt ?? wait.reason) } }),
  budget: (wait) => ({
    title: ['The budget for ', code(wait.counter), ' has run out'],
    what: { Why: prose(wait.reason), Spent: `${number(wait.spent ?? 0)} of ${number(wait.limit)}` },
  }),
  limit: (wait) => ({
    title: ['This call to ', code(wait.tool), ' waits for room in a limit'],
    what: { Why: prose(wait.reason), Limits: wait.limits?.map(usage), Arguments: plain(wait.input, wait.inputSchema) },
    ends: 'Room expected',
  }),
  pause: (wait) => ({
    title: ['This call to ', code(wait.tool), ' waits for a pause to end'],
    what: { Why: prose(wait.reason), Arguments: plain(wait.input, wait.inputSchema) },
  }),
  child: (wait) => ({ title: ['This step waits for its child run ', runLink(wait.child)] }),
};

const other = (wait) => ({ title: 'This step goes on by itself', what: { Why: prose(wait.reason) }, ends: 'Until' });

/** The card of a wait that nobody answers. */
export const passiveCard = (wait) => h('article.card.wait', { 'data-kind': wait.kind }, describe(wait));

/** All of a card but its form. */
export function describe(wait) {
  const { title, what, more, whileOpen, ends = 'Expires' } = (KINDS[wait.kind] ?? other)(wait);
  const asked = time(wait.since);
  return h('div', null,
    h('header', null, h('h3', null, title), h('span.line', null, wait.mode !== 'live' && badge(wait.mode), badge(wait.kind))),
    facts({
      ...what,
      'For whom': wait.context && contextFacts(wait.context),
      ...more,
      ...(!wait.isClosed && whileOpen),
      'Conversation so far': wait.conversation?.messages.length > 0 && conversation(wait.conversation, wait),
      [wait.isClosed ? 'Asked' : 'Waiting since']: needsPerson(wait) ? h('a', { href: query({ page: waitPath(wait.run, wait.id) }), title: 'The address of this card' }, asked) : asked,
      [ends]: !wait.isClosed && wait.expires && time(wait.expires),
      Run: [runLink(wait.run), ' of ', quoted(wait.flow), ', step ', code(wait.step),
        wait.session && [', in ', h('a', { href: `#${sessionPath(wait.session)}` }, 'this chat')], wait.parent && [', started by ', runLink(wait.parent)]],
    }),
    (wait.kind === 'approval' || wait.kind === 'in_doubt') && row('Exactly as it is recorded', () => facts({ Arguments: json(wait.input), Reason: prose(wait.reason) })));
}

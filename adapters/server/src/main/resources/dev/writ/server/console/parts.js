// The tabs that list a run's parts. Each holds one page, however long the run is.

import { decision } from './answers.js';
import { get, parse, runPath, waitPath } from './api.js';
import { cardList } from './cards.js';
import { badge, block, code, facts, failure, h, json, note, number, pager, patch, prose, row, runHref, section, show, time, words } from './dom.js';
import { field, filters, oneOrAny } from './forms.js';
import { runList } from './runs.js';
import { message, plain } from './values.js';
import { needsPerson, passiveCard } from './waits.js';

/** One page of a part, which the function draws. Its offset is the address's parameter of the same name. */
export function pageOf({ id, tab, parameters }, part, { size = 100, filter }, draw) {
  const pages = h('div');
  return {
    element: pages,
    async update() {
      const page = await get(`${runPath(id)}/${part}`, { ...filter, offset: parameters[part], limit: size });
      await draw(page.items);
      patch(pages, [{ ...page, items: null, count: page.items.length }], (at) =>
        pager(at, size, (offset) => runHref(id, tab, { ...parameters, [part]: offset })));
    },
  };
}

/** A page of a part with an element for each item. Two items can be alike, so each is known by its place too. */
export function paged(context, part, { list = 'div.rows', empty, render, ...options }) {
  const items = h(list);
  const page = pageOf(context, part, options, (all) =>
    patch(items, all.length || !empty ? [...all.entries()] : [null], (entry) => (entry ? render(entry[1]) : note(empty))));
  return { ...page, element: [items, page.element] };
}

/** A list that can be narrowed to one step. */
function narrowed(context, part, options, ...more) {
  const { id, tab, parameters } = context;
  const list = paged(context, part, { ...options, filter: { step: parameters.step, ...options.filter } });
  const step = field('Step', h('input', { name: 'step', value: parameters.step, placeholder: 'any' }));
  return { ...list, element: [filters(runHref(id, tab), step, more), list.element] };
}

/** A wait that has closed, or one vote of an approval. */
const answerCard = (id) => (answer) => h('article.card', null,
  h('header', null, h('h3', null, answer.tool && !answer.tool.startsWith('writ.') ? code(answer.tool) : ['Step ', code(answer.step)]), badge(answer.kind)),
  facts({
    About: answer.input !== undefined && plain(answer.kind === 'signal' ? answer.input.prompt ?? answer.input : answer.input),
    Asked: [h('a', { href: `#${waitPath(id, answer.wait)}` }, time(answer.asked)), ', in step ', code(answer.step)],
  }),
  decision(answer));

export const decisions = (context) => paged(context, 'answers', { size: 20, list: 'div.stack', render: answerCard(context.id), empty: 'Nobody has decided anything in this run.' });

/** The page of one wait, whose address can go into a mail. */
export function oneWait({ id, rest: [waitId], refresh }) {
  const [cards, others, closed] = [cardList(refresh), h('div'), h('div.stack')];
  return {
    element: [cards.element, others, closed],
    async update() {
      const { wait, answers } = await get(waitPath(id, waitId ?? ''));
      await cards.update(wait && needsPerson(wait) ? [wait] : []);
      patch(others, wait && !needsPerson(wait) ? [wait] : [], passiveCard);
      patch(closed, cards.element.firstChild ? [] : answers, answerCard(id));
    },
  };
}

export function children({ id, tab, parameters }) {
  const element = h('div');
  return {
    element: [note('The runs that it started, that were derived from it, or in which its session went on.'), element],
    async update(run) {
      const list = await runList(runHref(id, tab), parameters, { parent: run.session ?? id }, { empty: 'There is none.' });
      if (list.element.textContent !== element.textContent) show(element, list.element);
    },
  };
}

const value = (data) => data !== undefined && json(data);

export function steps(context) {
  const { status } = context.parameters;
  const statuses = ['running', 'waiting', 'blocked', 'succeeded', 'failed', 'cancelled', 'skipped'].map((name) => [name]);
  const render = (step) => row(
    [h('code', null, step.id), badge(step.status), h('span.muted', null,
      [step.attempts > 1 && `${step.attempts} attempts`, step.reused && 'reused', step.simulated && 'simulated', step.error?.code].filter(Boolean).join(', '))],
    () => [step.error && failure(step.error), facts({ Note: step.note, Output: value(step.output) }),
      h('p.line', null, ['calls', 'timeline'].map((tab) => h('a', { href: runHref(context.id, tab, { step: step.id }) }, `Its ${tab}`)))]);
  return narrowed(context, 'steps', { render, filter: { status }, empty: 'No such step has begun.' },
    field('Status', oneOrAny('status', statuses, status)));
}

export function calls(context) {
  const outcome = (call) => (call.error ? (call.error.code === 'approval_amended' ? 'replaced' : 'failed')
    : call.output === undefined ? 'open' : call.simulated ? 'simulated' : 'succeeded');
  const render = (call) => row(
    [h('code', null, call.tool), badge(outcome(call)), call.decision !== 'allow' && badge(call.decision), call.amended && badge('amended'),
      h('span.muted', null, `in ${call.step}`)],
    () => [call.error && failure(call.error),
      facts({ Rule: call.rule, Shadow: call.shadow, Dispatches: call.dispatches, Arguments: json(call.input), Result: value(call.output) })]);
  return narrowed(context, 'effects', { render, empty: 'No calls.' });
}

export function timeline(context) {
  const clock = { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', second: '2-digit', fractionalSecondDigits: 3, hourCycle: 'h23' };
  const format = new Intl.DateTimeFormat(undefined, clock);
  const render = ({ sequence, time, type, step, data }) => row(
    [h('span.sequence.muted', null, sequence), h('time.muted', { datetime: time }, format.format(new Date(time))),
      h('span.type', { 'data-state': type.split('.').at(-1) }, type), step && h('code', null, step),
      h('span.muted', null, [data.effect, data.actor && `by ${data.actor}`, data.role && `to ${data.role}`, data.error?.code].filter(Boolean).join(', '))],
    () => json(data));
  return narrowed(context, 'events', { render, empty: 'No events.' });
}

/** Answers and results are often JSON on one line, which is easier to read indented. */
function said(text) {
  try {
    return /^[[{]/.test(text) ? json(parse(text)) : prose(text);
  } catch {
    return prose(text);
  }
}

const spoken = ({ role, text, calls: asked = [], tool, isError }) =>
  message(role, role === 'tool' ? [isError ? 'error from ' : 'result of ', code(tool)] : role, text && said(text), asked.map((call) => block(`${call.name}(${call.arguments})`)));

export function conversations(context) {
  const render = (talk) => h('article.card', null,
    h('header', null, h('h3', null, 'Step ', h('code', null, talk.step)), h('span.muted', null, talk.model)),
    talk.instructions && spoken({ role: 'instructions', text: talk.instructions }),
    talk.omittedReplies && note(`The last request left out ${number(talk.omittedReplies)} earlier replies. The timeline has them.`),
    talk.messages.map(spoken), talk.error && failure(talk.error));
  return paged(context, 'conversations', { size: 5, list: 'div.stack', render, empty: 'No model has been called.' });
}

/** The passage with the quote marked, if it is there but for white space. */
function marked(text, quote) {
  const [plain, sought] = [text, quote].map((part) => part.normalize().replace(/\s+/g, ' ').trim());
  const at = sought ? plain.indexOf(sought) : -1;
  if (at < 0) return [failure({ message: `The quote “${quote}” is not in this passage.` }), block(text, 'blockquote')];
  const [from, end] = [Math.max(0, at - 600), at + sought.length];
  return h('blockquote', null, from > 0 && '…', plain.slice(from, at), h('mark', null, sought), plain.slice(end, end + 600), end + 600 < plain.length && '…');
}

function claim({ id, step, statement, confidence, citations, supportedBy = [] }) {
  const cited = ({ evidence, quote, passage }) => h('div', null, passage
    ? [marked(passage.text, quote), h('small.muted', null, `${evidence} in ${passage.source}, from ${passage.origin}`)]
    : failure({ message: `No source gave the evidence ${evidence}, which is quoted as “${quote}”.` }));
  return h('article.card.claim', null,
    h('div', null, prose(statement),
      h('small.muted', null, `${id} in step ${step}, confidence ${number(confidence)}`, supportedBy.length > 0 && `, rests on ${supportedBy.join(', ')}`)),
    h('div.stack', null, citations.length ? citations.map(cited) : note('It cites nothing.')));
}

export function verifications(context) {
  const render = (verdict) => {
    const element = row(
      [h('code', null, verdict.step), badge(verdict.result), h('span.muted', null, `${verdict.phase}, ${words(verdict.consequence)}`)],
      () => [verdict.ballots.length
        ? verdict.ballots.map((ballot) => h('div.head', null, badge(ballot.result), h('code', null, ballot.rule), h('span.muted', null, ballot.category), ballot.reasons.join(' ')))
        : note(verdict.reasons.join(' ') || 'A person decided.')]);
    element.open = verdict.result !== 'pass';
    return element;
  };
  const verdicts = paged(context, 'verifications', { size: 50, render, empty: 'Nothing has been verified.' });
  const claims = paged(context, 'claims', { size: 20, list: 'div.stack', render: claim, empty: 'No step has made a claim.' });
  return {
    element: [section('Verdicts', verdicts.element), section('Claims and their evidence', claims.element)],
    update: () => Promise.all([verdicts.update(), claims.update()]),
  };
}

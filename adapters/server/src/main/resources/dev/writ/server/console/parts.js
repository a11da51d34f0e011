// The tabs that list a run's parts. Each holds one page, however long the run is.

import { get, parse, runPath } from './api.js';
import { badge, block, facts, failure, field, form, h, json, note, number, pager, patch, row, runHref, section, select, words } from './dom.js';

/** One page of a part. Its offset is the address's parameter of the same name. */
export function paged({ id, tab, parameters }, part, { size = 100, list = 'div.rows', filter, whole, steady, empty, render }) {
  const [items, pages] = [h(list), h('div')];
  let shown = [];
  return {
    element: [items, pages],
    async update() {
      const page = await get(`${runPath(id)}/${part}`, { ...filter, offset: parameters[part], limit: size });
      const scrolled = items.firstChild && [items.firstChild.scrollLeft, items.firstChild.scrollTop];
      // Two items can be alike, so each is known by its place too. A wait has an id.
      const fresh = whole ? [[0, page.items]] : page.items.map((item, i) => [item.id ?? i, item]);
      // In a steady list, what has gone keeps its place while something below it is open, or a click could land on another's button.
      const open = new Map(fresh);
      const kept = steady ? shown.slice(0, shown.findLastIndex(([key]) => open.has(key)) + 1) : [];
      const entries = [...new Map([...kept, ...fresh])];
      shown = entries;
      patch(items, entries.length || !empty ? entries : [null], (entry) => (entry ? render(entry[1]) : note(empty)));
      kept.forEach(([key], i) => (items.children[i].inert = !open.has(key)));
      if (whole && scrolled) items.firstChild.scrollTo(...scrolled);
      patch(pages, [{ ...page, items: null, count: page.items.length }], (at) =>
        pager(at, size, (offset) => runHref(id, tab, { ...parameters, [part]: offset })));
    },
  };
}

/** A list that can be narrowed to one step. */
function narrowed(context, part, options, ...more) {
  const { id, tab, parameters } = context;
  const list = paged(context, part, { ...options, filter: { step: parameters.step, ...options.filter } });
  const apply = (element) => {
    location.hash = runHref(id, tab, Object.fromEntries(new FormData(element)));
  };
  const step = field('Step', h('input', { name: 'step', value: parameters.step, placeholder: 'any' }));
  return { ...list, element: [form(apply, h('div.line.filters', null, step, more, h('button', null, 'Filter'))), list.element] };
}

const value = (data) => data !== undefined && json(data);

export function steps(context) {
  const { status } = context.parameters;
  const statuses = ['running', 'waiting', 'blocked', 'succeeded', 'failed', 'cancelled', 'skipped'].map((name) => [name, name]);
  const render = (step) => row(
    [h('code', null, step.id), badge(step.status), h('span.muted', null,
      [step.attempts > 1 && `${step.attempts} attempts`, step.reused && 'reused', step.simulated && 'simulated', step.error?.code].filter(Boolean).join(', '))],
    () => [step.error && failure(step.error), facts({ Note: step.note, Output: value(step.output) }),
      h('p.line', null, ['calls', 'timeline'].map((tab) => h('a', { href: runHref(context.id, tab, { step: step.id }) }, `Its ${tab}`)))]);
  return narrowed(context, 'steps', { render, filter: { status }, empty: 'No such step has begun.' },
    field('Status', select({ name: 'status' }, [['', 'any'], ...statuses], status)));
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
    return /^[[{]/.test(text) ? json(parse(text)) : block(text, 'div.prose');
  } catch {
    return block(text, 'div.prose');
  }
}

function message({ role, text, calls: asked = [], tool, isError }) {
  return h('div.message', { 'data-role': role },
    h('div.speaker', null, role === 'tool' ? [isError ? 'error from ' : 'result of ', h('code', null, tool)] : role),
    text && said(text),
    asked.map((call) => block(`${call.name}(${call.arguments})`)));
}

export function conversations(context) {
  const render = (talk) => h('article.card', null,
    h('header', null, h('h3', null, 'Step ', h('code', null, talk.step)), h('span.muted', null, talk.model)),
    talk.instructions && message({ role: 'instructions', text: talk.instructions }),
    talk.omittedReplies && note(`The last request left out ${number(talk.omittedReplies)} earlier replies. The timeline has them.`),
    talk.messages.map(message), talk.error && failure(talk.error));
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
    h('div', null, block(statement, 'div.prose'),
      h('small.muted', null, `${id} in step ${step}, confidence ${number(confidence)}`, supportedBy.length > 0 && `, rests on ${supportedBy.join(', ')}`)),
    h('div.stack', null, citations.length ? citations.map(cited) : note('It cites nothing.')));
}

export function verifications(context) {
  const render = (decision) => {
    const element = row(
      [h('code', null, decision.step), badge(decision.result), h('span.muted', null, `${decision.phase}, ${words(decision.consequence)}`)],
      () => [decision.ballots.length
        ? decision.ballots.map((ballot) => h('div.head', null, badge(ballot.result), h('code', null, ballot.rule), h('span.muted', null, ballot.category), ballot.reasons.join(' ')))
        : note(decision.reasons.join(' ') || 'A person decided.')]);
    element.open = decision.result !== 'pass';
    return element;
  };
  const decisions = paged(context, 'verifications', { size: 50, render, empty: 'Nothing has been verified.' });
  const claims = paged(context, 'claims', { size: 20, list: 'div.stack', render: claim, empty: 'No step has made a claim.' });
  return {
    element: [section('Decisions', decisions.element), section('Claims and their evidence', claims.element)],
    update: () => Promise.all([decisions.update(), claims.update()]),
  };
}

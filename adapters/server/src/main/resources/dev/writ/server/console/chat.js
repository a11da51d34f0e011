// A session as the chat that it is, with what its newest turn waits for.

import { freshId, get, poll, post, query, runPath, session as signedIn, sessionPath } from './api.js';
import { cardList } from './cards.js';
import { badge, failure, h, note, pager, patch, quoted, runLink, show } from './dom.js';
import { dialog, field, form, keepDraft, report } from './forms.js';
import { message, plain, said } from './values.js';
import { contextFacts, needsPerson, passiveCard } from './waits.js';

const TURNS = 50;

function turn({ message: text, sender, status, outputs, error }) {
  const answer = status === 'succeeded' && ('result' in outputs ? said(outputs.result) : plain(outputs));
  return h('div.turn', null,
    message('user', ['User', sender && [', sent by ', quoted(sender)]], said(text)),
    message('assistant', ['Agent ', !answer && badge(status)], answer, error && failure(error)));
}

/** A message names the flow only if a deploy has changed it, which moves the session to today's version. */
async function send(path, run, body) {
  await post(`${path}/messages`, body).catch(async (error) => {
    if (error.code !== 'flow_differs') throw error;
    const { flow, mode, context, inputs } = await get(`${runPath(run)}/overview`);
    await post(`${path}/messages`, { ...body, flow, mode, context, inputs });
  });
}

function composer(id, newest, refresh) {
  const path = sessionPath(id);
  const outcome = h('div');
  let last = {};
  const close = () => dialog(`Close ${id}`, h('p', null, 'A closed session takes no more messages, and cannot be opened again.'),
    h('button.danger', null, 'Close the session'), (reason) => post(`${path}/close`, { reason }).then(refresh));
  const element = form(async ({ elements: { text } }) => {
    if (!text.value.trim()) throw Object.assign(new Error('The message is empty.'), { control: text });
    // The same text after a lost reply keeps its id, so it is taken once.
    last = last.message === text.value ? last : { messageId: freshId('console'), message: text.value };
    await send(path, newest(), last);
    [last, text.value] = [{}, ''];
    forget();
    report(outcome, true, 'Your message is recorded.');
    text.focus();
    await refresh();
  }, field('Message', h('textarea', { name: 'text', rows: 2 }), 'The agent takes it for its user’s words. It withdraws any call that waits for an approval.'),
  h('div.line', null, h('button.primary', null, 'Send'), h('button', { type: 'button', onclick: close }, 'Close the session')), outcome);
  const forget = keepDraft(element, `session ${id}`);
  return h('div.card', null, element);
}

export async function chat({ path: [id], parameters, signal }) {
  const path = sessionPath(id);
  const [state, about, turns, pages, others, trouble] = [h('span', { 'aria-live': 'polite' }), h('div'), h('div.card.chat', { role: 'log', 'data-latest': !parameters.turns }), h('div'), h('div.stack'), h('div')];
  const cards = cardList(() => refresh());
  let shown;
  const compose = signedIn.may('operator') && composer(id, () => JSON.parse(shown).run, () => refresh());
  async function draw() {
    const now = await get(path);
    if (JSON.stringify(now) === shown) return;
    const [page, waits] = await Promise.all([
      get(`${path}/turns`, { offset: parameters.turns, latest: true, limit: TURNS }), get(`${runPath(now.run)}/waits`, { limit: 20 })]);
    const isOver = ['succeeded', 'failed', 'cancelled'].includes(now.status);
    patch(state, [isOver ? 'closed' : now.idle ? 'idle' : now.status, ...(now.mode === 'live' ? [] : [now.mode])], badge);
    patch(about, [[now.run, now.flow, now.context, now.status === 'blocked' && now.error]], ([run, flow, context, error]) =>
      h('div', null, note(quoted(flow), ', now in the run ', runLink(run)), context && contextFacts(context), error && failure(error)));
    patch(turns, page.items, turn);
    patch(pages, [{ ...page, items: null, count: page.items.length }], (at) => pager(at, TURNS, (offset) => `#${path}${query({ turns: offset })}`));
    patch(others, now.idle ? [] : waits.items.filter((wait) => !needsPerson(wait)), passiveCard);
    if (compose) compose.hidden = isOver;
    await cards.update(waits.items.filter(needsPerson).map((wait) => ({ ...wait, conversation: undefined })));
    shown = JSON.stringify(now);
  }
  let drawing = Promise.resolve();
  const refresh = () => (drawing = drawing.then(draw).then(() => show(trouble), (error) => show(trouble, failure({ message: `This page may be out of date. ${error.message}` }))));
  await draw();
  poll(1500, signal, refresh);
  return [h('div.title', null, h('h1.id', null, id), state), about, h('div.stack.session', null, pages, turns, cards.element, others, trouble, compose)];
}

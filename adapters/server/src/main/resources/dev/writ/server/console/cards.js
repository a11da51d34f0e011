// The cards of what needs a person. Several people work on them at once, so a card says what the host has recorded, and by whom.

import { answering, decision } from './answers.js';
import { get, go, post, runPath, session, waitPath } from './api.js';
import { badge, facts, failure, h, note, patch, quoted, runHref, runLink, show } from './dom.js';
import { form, keepDraft, reasonField, report } from './forms.js';
import { describe } from './waits.js';

/** The refusals which mean that the wait had closed before the answer came. */
const TOO_LATE = ['wait_closed', 'approval_expired'];

function waitCard(first, answered) {
  const { run, id, kind } = first;
  const [about, outcome, decisions, reply] = [h('div'), h('div'), h('div.stack'), h('div.reply')];
  const element = h('article.card.wait', { 'data-kind': kind }, about, decisions, outcome, reply);
  const answer = answering(first);
  let isOpen = true;
  let isSending = false;
  const update = (wait) => {
    if (!isOpen) return;
    patch(about, [wait], describe);
    answer.update?.(wait);
  };

  /** Shows what the host has now, and gives the wait if it is still open. */
  async function look() {
    const { wait, answers } = await get(waitPath(run, id)).catch((error) => (error.status === 404 ? { answers: [{ outcome: 'voided' }] } : Promise.reject(error)));
    if (wait) {
      update(wait);
    } else {
      update({ ...first, isClosed: true });
      isOpen = false;
      element.dataset.closed = '';
      patch(decisions, answers, decision);
      show(reply);
      forget();
    }
    return wait;
  }

  const unrecorded = () => asking.elements.reason.value && [' Your reason was not recorded: ', quoted(asking.elements.reason.value)];

  async function send({ elements }, { value: action }) {
    const [body, done] = answer.request(action);
    isSending = true;
    try {
      const { changed, status, error: block } = await post(`${runPath(run)}/${action}`, { ...body, reason: elements.reason.value })
        .catch((error) => (TOO_LATE.includes(error.code) ? { changed: false } : Promise.reject(error)));
      const open = await look().catch(() => {
        throw new Error(`Your answer ${changed ? 'is recorded' : 'changed nothing'}, but the host has not said where the wait stands now.`);
      });
      report(outcome, changed, changed ? [done(open), status === 'blocked' && ` But the run is blocked, and cannot go on yet. ${block.message}`] : ['Your answer changed nothing: ', open ? 'the run had that already.' : 'this had been decided already.', unrecorded()]);
      if (changed) forget();
      answered();
    } finally {
      isSending = false;
    }
  }

  const asking = form(send, answer.fields, reasonField(), h('div.line', null, answer.buttons));
  const forget = keepDraft(asking, id);
  show(reply, session.may(answer.role) ? asking : note(`Answering this needs the role ${answer.role}.`));
  update(first);
  return {
    element,
    update,
    async missed() {
      if (!isOpen || isSending) return;
      const height = element.offsetHeight;
      const hadFocus = element.contains(document.activeElement);
      if ((await look()) || isSending) return;
      element.style.minHeight = `${height}px`;
      const text = ['This was decided while you had it open.', unrecorded()];
      if (hadFocus) report(outcome, false, text);
      else show(outcome, h('p.unchanged', { role: 'status' }, text));
    },
  };
}

function blockedCard(first) {
  const [about, reply] = [h('div'), h('div.reply')];
  const element = h('article.card.wait', { 'data-kind': 'blocked' }, about, reply);
  const resume = async () => {
    await post(`${runPath(first.run)}/resume`);
    go(runHref(first.run));
  };
  const update = ({ run, flow, error }) => {
    if ('closed' in element.dataset || !about.firstChild) show(reply, session.may('operator') && form(resume, h('button', null, 'Resume')));
    delete element.dataset.closed;
    patch(about, [error], () => h('div', null, h('header', null, h('h3', null, 'This run cannot go on'), badge('blocked')),
      facts({ Run: [runLink(run), ' of ', quoted(flow)] }), failure(error)));
  };
  update(first);
  return {
    element,
    update,
    async missed() {
      if ('closed' in element.dataset) return;
      const { status } = await get(`${runPath(first.run)}/overview`);
      if (status === 'blocked') return;
      element.style.minHeight = `${element.offsetHeight}px`;
      element.dataset.closed = '';
      show(reply, h('p.unchanged', { role: 'status' }, 'It is no longer blocked.'));
    },
  };
}

/**
 * A list of waits and blocked runs, each with an id. No card ever moves, or a click could land on another's button: a new one comes
 * last, and one that somebody else answers keeps its place and its height.
 */
export function cardList(answered) {
  const cards = new Map();
  const element = h('div.stack.cards');
  return {
    element,
    async update(items) {
      for (const item of items) {
        if (cards.has(item.id)) cards.get(item.id).update(item);
        else element.append(cards.set(item.id, item.error ? blockedCard(item) : waitCard(item, answered)).get(item.id).element);
      }
      const listed = new Set(items.map(({ id }) => id));
      await Promise.all([...cards].filter(([id]) => !listed.has(id)).map(([, card]) => card.missed()));
    },
  };
}

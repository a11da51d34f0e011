// One card for each thing that waits for a person, with the form that answers it.

import { post, runPath, session } from './api.js';
import { badge, block, facts, field, form, h, json, note, number, runLink, show, time } from './dom.js';
import { control } from './schema.js';

const code = (text) => text && h('code', null, text);

// Enter in a text field presses a form's first button. This one comes first, so that only a choice decides.
const noDefault = () => h('button', { disabled: true, hidden: true });

const approver = ({ name, roles }) => h('div', null, name, roles.length > 0 && ` (${roles.join(', ')})`);

const needed = ({ people, roles, notBy }) => [
  people === 1 ? '1 person' : `${people} people`,
  roles.length > 0 && ` with the role ${roles.join(' or ')}`,
  notBy.length > 0 && `, other than ${notBy.join(' and ')}`,
].filter(Boolean).join('');

/** An approval that needs more people is still among the run's waits. */
function approved(wait, run) {
  const open = run.waiting.find(({ id }) => id === wait.id);
  return open ? `Your answer is recorded. The call still needs ${open.needed.map(needed).join(', and ')}.` : 'Approved.';
}

function approval(wait) {
  const message = h('input', { name: 'message', maxlength: 4000 });
  return {
    title: wait.tool === 'writ.escalate' ? 'Accept what verification escalated?' : ['Allow this call to ', code(wait.tool), '?'],
    known: {
      Why: block(wait.reason, 'div.prose'),
      Arguments: json(wait.input),
      'Approvals so far': wait.approvedBy?.map(approver),
      'Still needs': wait.needed?.map((more) => h('div', null, needed(more))),
    },
    fields: field('Message to the model if you deny (optional)', message, 'The model may repeat this to its user. It never sees your name or your reason.'),
    buttons: [noDefault(), h('button.primary', { value: 'approve' }, 'Approve'), h('button.danger', { value: 'deny' }, 'Deny')],
    answer: (action) => action === 'approve'
      ? [action, { wait: wait.id }, (run) => approved(wait, run)]
      : [action, { wait: wait.id, message: message.value || undefined }, 'Denied.'],
  };
}

function doubt(wait) {
  const result = control('Its result', {}, false, 'result');
  const option = (value, label, effect) =>
    h('label.choice', null, h('input', { type: 'radio', name: 'outcome', value, required: true }), h('span', null, label, ' ', h('span.muted', null, effect)));
  const outcomes = h('fieldset', { onchange: (event) => (result.element.hidden = event.target.value !== 'applied') },
    h('legend', null, 'What does the receiver say?'),
    option('applied', 'It happened.', 'The step goes on with its result.'),
    option('not_applied', 'It did not happen, and no longer can.', 'An unfinished run sends it again. With several nodes, first make sure that none is still making the call.'),
    option('compensated', 'It happened, and has been undone.', 'The call fails.'));
  result.element.hidden = true;
  return {
    title: ['Did this call to ', code(wait.tool), ' happen?'],
    known: {
      Known: wait.reason,
      Sent: wait.dispatches === 1 ? 'At most once' : `At most ${wait.dispatches} times`,
      'Idempotency key': code(wait.idempotencyKey),
      Arguments: json(wait.input),
    },
    fields: [outcomes, result.element],
    buttons: h('button.primary', { value: 'reconcile' }, 'Record the finding'),
    answer() {
      const outcome = outcomes.querySelector(':checked').value;
      return ['reconcile', { wait: wait.id, outcome, result: outcome === 'applied' ? result.read() : undefined }, 'Recorded.'];
    },
  };
}

function signal(wait) {
  const answer = control('Answer', wait.schema ?? {}, true, 'answer');
  const prompt = wait.input.prompt ?? wait.reason;
  return {
    title: 'A step asks for an answer',
    known: { Question: typeof prompt === 'string' ? block(prompt, 'div.prose') : json(prompt) },
    fields: answer.element,
    buttons: h('button.primary', { value: 'signal' }, 'Send the answer'),
    answer: () => ['signal', { wait: wait.id, answer: answer.read() }, 'Sent.'],
  };
}

function budget(wait) {
  const total = control('New limit', { type: 'number', description: 'The total, not an increase.' }, true, 'limit');
  return {
    role: 'operator',
    title: ['The budget for ', code(wait.counter), ' has run out'],
    known: { Why: wait.reason, Spent: `${number(wait.spent ?? 0)} of ${number(wait.limit)}` },
    fields: total.element,
    buttons: h('button.primary', { value: 'raise' }, 'Raise the limit'),
    answer: () => ['raise', { budget: { [wait.counter]: total.read() } }, 'Raised.'],
  };
}

const held = (until) => (wait) => ({
  title: ['This call to ', code(wait.tool), ` waits for ${until}`],
  ends: 'Room expected',
  known: { Why: block(wait.reason, 'div.prose'), Arguments: json(wait.input) },
});

const child = (wait) => ({ title: ['This step waits for its child run ', runLink(wait.child)] });

const KINDS = { approval, in_doubt: doubt, signal, budget, child, limit: held('room in a limit'), pause: held('a pause to end') };

export function waitCard(run, wait, { flow, answered }) {
  const kind = KINDS[wait.kind]?.(wait) ?? { title: wait.reason };
  const role = kind.role ?? 'approver';
  const reply = h('div.reply');
  const send = async (element, button) => {
    const [action, body, done] = kind.answer(button.value);
    const after = await post(`${runPath(run)}/${action}`, { ...body, reason: element.elements.reason.value });
    show(reply, h('p.done', { role: 'status', tabindex: '-1' }, typeof done === 'function' ? done(after) : done));
    reply.firstChild.focus();
    answered();
  };
  show(reply, session.may(role)
    ? form(send, kind.fields, h('div.line', null, field('Reason, for the journal (optional)', h('input', { name: 'reason', maxlength: 4000 })), kind.buttons))
    : note(`Answering this needs the role ${role}.`));
  return h('article.card.wait', { 'data-kind': wait.kind },
    h('header', null, h('h3', null, kind.title), badge(wait.kind)),
    facts({ Run: flow && [runLink(run), ` of ${flow}`], Step: code(wait.step), [kind.ends ?? 'Expires']: wait.expires && time(wait.expires), ...kind.known }),
    kind.answer && reply);
}

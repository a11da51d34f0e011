// The forms that answer waits, and the words for an answer that has been given.

import { session } from './api.js';
import { h, number, prose, time } from './dom.js';
import { field } from './forms.js';
import { control } from './schema.js';
import { spelled } from './text.js';
import { plain } from './values.js';
import { needed, person } from './waits.js';

const OUTCOMES = {
  approved: 'Approved',
  endorsed: 'One approval given',
  amended: 'Approved with other arguments',
  denied: 'Denied',
  signalled: 'Answered',
  applied: 'Found to have happened',
  not_applied: 'Found not to have happened',
  compensated: 'Found to have been undone',
  raised: 'Raised',
  expired: 'Expired with no answer',
  voided: 'Withdrawn',
};

/** Who decided, when and why. */
export const decision = ({ outcome, by, time: when, reason, value }) => h('div.decision', { 'data-state': outcome },
  h('div', null, h('strong', null, OUTCOMES[outcome] ?? outcome), by && [' by ', person(by)], when && [', ', time(when)]),
  reason && prose(`Reason: ${reason}`), value !== undefined && value !== null && plain(value));

const primary = (value, label) => h('button.primary', { value }, label);

/** Why this person's approval would not count. The host has the last word. */
function barred({ approvedBy = [], needed: missing }) {
  const { name, approverRoles } = session.caller;
  const counts = ({ roles, notBy }) => !notBy.includes(name) && (!roles.length || roles.some((role) => approverRoles.includes(role)));
  if (approvedBy.some((each) => each.name === name)) return 'You have approved this. It needs somebody else now.';
  return missing && !missing.some(counts) ? `You cannot approve this. It needs ${missing.map(needed).join(', and ')}.` : '';
}

function approval(wait) {
  const message = h('input', { name: 'message', maxlength: 4000, autocomplete: 'off' });
  const approve = primary('approve', 'Approve');
  const changed = h('div');
  const why = h('p.muted');
  let input;
  const toggle = () => {
    if (amend.checked && !input) changed.append((input = control('Arguments', wait.inputSchema, { name: 'input', initial: wait.input })).element);
    changed.hidden = !amend.checked;
    approve.textContent = amend.checked ? 'Approve these arguments' : 'Approve';
    approve.disabled = Boolean(why.textContent) && !amend.checked;
  };
  const amend = h('input', { type: 'checkbox', name: 'amend', oninput: toggle });
  const recorded = (open, what) => (open?.needed ? `Your approval is recorded. The call still needs ${open.needed.map(needed).join(', and ')}.` : what);
  return {
    update(now) {
      why.textContent = spelled(barred(now));
      toggle();
    },
    fields: [
      why,
      wait.inputSchema && !wait.tool.startsWith('writ.') && [h('label.choice', null, amend, 'Approve with other arguments'), changed],
      field('Message to the model if you deny (optional)', message, 'The model may repeat this to its user. It never sees your name or your private reason.'),
    ],
    // Enter in a text field presses a form's first button. A disabled one comes first, so that only a choice decides.
    buttons: [h('button', { disabled: true, hidden: true }), approve, h('button.danger', { value: 'deny' }, 'Deny')],
    request(action) {
      if (action === 'deny') return [{ wait: wait.id, message: message.value || undefined }, () => 'You denied it.'];
      if (!amend.checked) return [{ wait: wait.id }, (open) => recorded(open, 'You approved it.')];
      return [{ wait: wait.id, input: input.read() },
        (open) => recorded(open, 'You approved other arguments. The rules and limits judge them again, so the run may still refuse them or ask again.')];
    },
  };
}

function doubt(wait) {
  const isTyped = Object.keys(wait.schema ?? {}).length > 0;
  const result = control('Its result', wait.schema, { name: 'result', required: isTyped });
  const option = (value, label, effect) =>
    h('label.choice', null, h('input', { type: 'radio', name: 'outcome', value, required: true }), h('span', null, label, ' ', h('span.muted', null, effect)));
  const chosen = () => outcomes.querySelector(':checked')?.value;
  const outcomes = h('fieldset', { oninput: () => (result.element.hidden = chosen() !== 'applied') },
    h('legend', null, 'What does the receiver say?'),
    option('applied', 'It happened.', 'The step goes on with its result.'),
    option('not_applied', 'It did not happen, and no longer can.', 'An unfinished run sends it again. With several nodes, first make sure that none is still making the call.'),
    option('compensated', 'It happened, and has been undone.', 'The call fails.'));
  result.element.hidden = true;
  return {
    fields: [outcomes, result.element],
    buttons: primary('reconcile', 'Record the finding'),
    request: () => [{ wait: wait.id, outcome: chosen(), result: chosen() === 'applied' ? result.read() : undefined }, () => 'Your finding is recorded.'],
  };
}

function signal(wait) {
  const answer = control('Answer', wait.schema, { name: 'answer' });
  return {
    fields: answer.element,
    buttons: primary('signal', 'Send the answer'),
    request: () => [{ wait: wait.id, answer: answer.read() }, () => 'Your answer is recorded.'],
  };
}

function budget(wait) {
  const total = control('New limit', { type: 'number', description: `The total${wait.counter === 'time' ? ' in seconds' : ''}, not an increase.` }, { name: 'limit' });
  return {
    role: 'operator',
    fields: total.element,
    buttons: primary('raise', 'Raise the limit'),
    request() {
      const limit = total.read();
      return [{ budget: { [wait.counter]: limit } }, (open) => `You raised the limit to ${number(limit)}.${open ? ' That is not enough yet.' : ''}`];
    },
  };
}

/**
 * The parts of the form for a wait. A button's value is its route. For that, request gives the body, and a function that says what
 * was done, given the wait if it is still open.
 */
export const answering = (wait) => ({ role: 'approver', ...{ approval, in_doubt: doubt, signal, budget }[wait.kind](wait) });

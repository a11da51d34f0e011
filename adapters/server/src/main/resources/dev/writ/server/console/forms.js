// Forms, dialogs and filters.

import { go, query, session } from './api.js';
import { failure, h, show } from './dom.js';

export const field = (label, control, ...hints) => h('label.field', null, h('span', null, label), control, hints.map((hint) => hint && h('small.muted', null, hint)));

export const select = (attributes, options, chosen) =>
  h('select', attributes, options.map(([value, label = value]) => Object.assign(h('option', { selected: value === chosen }, label), { value })));

/** A choice of any or one of the values. One that only the address has is offered too, so the filter shows what it does. */
export function oneOrAny(name, options, chosen) {
  const known = !chosen || options.some(([value]) => value === chosen);
  return select({ name }, [['', 'any'], ...options, ...(known ? [] : [[chosen]])], chosen);
}

export const reasonField = () => field('Private reason (optional)', h('input', { name: 'reason', maxlength: 4000, autocomplete: 'off' }), 'It stays in the journal. No model sees it.');

/**
 * A form that is sent once at a time, and shows what went wrong. The action gets the form and the button that was pressed.
 * An error that has a control moves the focus there.
 */
export function form(action, ...children) {
  const problem = h('div.problem');
  const element = h('form', null, children, problem);
  // The second half of a double click could land on the form that has taken this one's place.
  element.addEventListener('click', (event) => event.detail > 1 && event.target.matches('button') && event.preventDefault());
  element.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (element.ariaBusy === 'true') return;
    element.ariaBusy = 'true';
    show(problem);
    try {
      await action(element, event.submitter);
    } catch (error) {
      show(problem, failure(error));
      error.control?.closest('details')?.setAttribute('open', '');
      error.control?.focus();
    }
    element.ariaBusy = 'false';
  });
  return element;
}

/** A form whose fields become the address's parameters, so that the view can be kept or sent on. */
export const filters = (path, ...fields) =>
  form((element) => go(`${path}${query(Object.fromEntries([...new FormData(element)].map(([name, text]) => [name, text.trim()])))}`),
    h('div.line.filters', null, fields, h('button', null, 'Filter')));

/**
 * Keeps what is typed into a form through a reload, a new sign-in or a visit to another page, in this tab and for this person.
 * Returns the function that forgets it.
 */
export function keepDraft(element, about) {
  const key = `writ.draft.${JSON.stringify([session.caller.tenant, session.caller.name, about])}`;
  const draft = new Map(JSON.parse(sessionStorage.getItem(key)));
  for (const [name, value] of draft) {
    const control = element.elements.namedItem(name);
    if (!control) continue;
    control[control.type === 'checkbox' ? 'checked' : 'value'] = value;
    (control instanceof RadioNodeList ? control[0] : control).dispatchEvent(new Event('input', { bubbles: true }));
  }
  element.addEventListener('input', ({ target }) => {
    draft.set(target.name, target.type === 'checkbox' ? target.checked : target.value);
    sessionStorage.setItem(key, JSON.stringify([...draft]));
  });
  return () => {
    draft.clear();
    sessionStorage.removeItem(key);
  };
}

/** Asks before an action, which gets the reason that was typed. It may return a function to call once the focus has come back. */
export function dialog(title, content, confirm, action) {
  const asking = form(async ({ elements }) => {
    const afterwards = await action(elements.reason.value);
    forget();
    element.close();
    afterwards?.();
  }, content, reasonField(), h('div.line', null, confirm, h('button', { type: 'button', onclick: () => element.close() }, 'Close')));
  const forget = keepDraft(asking, title);
  const element = h('dialog', { 'aria-label': title, onclose: () => element.remove() }, h('h2', null, title), asking);
  document.getElementById('page').append(element);
  element.showModal();
}

/** Says what came of an action, and takes the focus, since the button that had it may be gone. */
export function report(place, changed, ...text) {
  show(place, h(changed ? 'p.done' : 'p.unchanged', { role: 'status', tabindex: '-1' }, text));
  place.firstChild.focus();
}

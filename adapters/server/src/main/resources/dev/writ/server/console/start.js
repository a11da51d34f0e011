// Starts one of the host's flows, from a form that its input schemas describe.

import { get, post } from './api.js';
import { facts, field, form, h, note, number, runHref, select } from './dom.js';
import { controls } from './schema.js';

/** Chosen when the form is made, so that sending it twice starts one run. */
export const freshId = (stem) =>
  `${stem.replace(/[^A-Za-z0-9]+/g, '-').replace(/^-|-$/g, '').slice(0, 60) || 'run'}-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;

function outline(plan) {
  const most = plan.worstCase;
  const list = (entries, describe) => Object.entries(entries).map((entry) => h('div', null, describe(...entry)));
  return h('aside.card', null, h('h2', null, 'What it can do'), facts({
    Tools: list(plan.tools, (name, kind) => [h('code', null, name), h('span.muted', null, ` ${kind}`)]),
    Models: list(plan.models, (name, id) => `${name}: ${id}`),
    Budget: list(plan.budget, (counter, limit) => `${counter}: ${number(limit)}`),
    'May ask': most.asking.join(', '),
    'At most': most.unbounded.length
      ? `Only the budget limits the calls of ${most.unbounded.join(', ')}.`
      : list({ steps: most.steps, 'tool calls': most.toolCalls, 'model calls': most.modelCalls }, (what, count) => `${what}: ${number(count)}`),
  }));
}

export async function start(name) {
  const { flows } = await get('/flows');
  const heading = h('h1', null, 'Start a run');
  if (!flows.length) return [heading, note('The host has registered no flow.')];
  const plan = await get(`/flows/${encodeURIComponent(name ?? flows[0].flow)}`);
  const inputs = controls(plan.inputs, (input) => plan.inputs[input].default === undefined, 'inputs.');
  const context = controls(plan.context, (value) => plan.context[value].default === undefined, 'context.');
  const send = async ({ elements }) => {
    const run = await post('/runs', { flow: plan.flow, id: elements.run.value, mode: elements.mode.value, inputs: inputs.read(), context: context.read() });
    location.hash = runHref(run.run);
  };
  return [
    heading,
    h('nav.tabs', { 'aria-label': 'Flows' }, flows.map(({ flow }) =>
      h('a', { href: `#/start/${encodeURIComponent(flow)}`, 'aria-current': flow === plan.flow && 'page' }, flow))),
    h('div.columns', null,
      h('div.card', null, form(send,
        note(flows.find(({ flow }) => flow === plan.flow).description),
        inputs.element,
        context.element.length > 0 && h('fieldset', null, h('legend', null, 'Context'), context.element),
        field('Run id', h('input', { name: 'run', required: true, value: freshId(plan.flow) }), 'The same id and inputs find the same run again.'),
        field('Mode', select({ name: 'mode' }, [['live', 'live'], ['dry-run', 'dry run: simulates every call']])),
        h('button.primary', null, 'Start'))),
      outline(plan)),
  ];
}

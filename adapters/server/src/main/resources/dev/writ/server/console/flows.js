// The host's flows: what each can do, and the form that starts one.

import { freshId, get, go, post } from './api.js';
import { badge, card, code, facts, h, note, number, runHref, section, table, tabs } from './dom.js';
import { field, form, select } from './forms.js';
import { controls } from './schema.js';

const list = (entries, describe) => Object.entries(entries).map((entry) => h('div', null, describe(...entry)));

function outline({ tools, models, budget, worstCase: most }) {
  return card('What it can do', facts({
    Tools: list(tools, (name, kind) => [code(name), h('span.muted', null, ` ${kind}`)]),
    Models: list(models, (name, id) => `${name}: ${id}`),
    Budget: list(budget, (counter, limit) => `${counter}: ${number(limit)}`),
    'May ask': most.asking.join(', '),
    'At most': most.unbounded.length
      ? `Only the budget limits the calls of ${most.unbounded.join(', ')}.`
      : list({ steps: most.steps, 'tool calls': most.toolCalls, 'model calls': most.modelCalls }, (what, count) => `${what}: ${number(count)}`),
  }));
}

/** A page about the flow that the address names, or else about the first. */
async function aboutFlow(title, page, name, content) {
  const { flows } = await get('/flows');
  const heading = h('h1', null, title);
  if (!flows.length) return [heading, note('The host has registered no flow.')];
  const plan = await get(`/flows/${encodeURIComponent(name ?? flows[0].flow)}`);
  return [heading, tabs('Flows', flows.map(({ flow }) => [flow, flow, `#/${page}/${encodeURIComponent(flow)}`]), plan.flow),
    note(flows.find(({ flow }) => flow === plan.flow).description), content(plan)];
}

export const start = ({ path: [name] }) => aboutFlow('Start a run', 'start', name, (plan) => {
  const [inputs, context] = [controls(plan.inputs, 'inputs'), controls(plan.context, 'context')];
  const send = async ({ elements }) => {
    const run = await post('/runs', { flow: plan.flow, id: elements.run.value.trim(), mode: elements.mode.value, inputs: inputs.read(), context: context.read() });
    go(runHref(run.run));
  };
  return h('div.columns', null,
    h('div.card', null, form(send,
      inputs.element,
      context.element.length > 0 && h('fieldset', null, h('legend', null, 'Context'), context.element),
      field('Run id', h('input', { name: 'run', required: true, value: freshId(plan.flow) }), 'The same id and inputs find the same run again.'),
      field('Mode', select({ name: 'mode' }, [['live'], ['dry-run', 'dry run: simulates every call']])),
      h('button.primary', null, 'Start'))),
    outline(plan));
});

const GUARDS = { denial: 'It is always denied.', person: 'A person is always asked.', rule: 'A rule judges every call.', limit: 'A limit counts every call.' };

const BOUNDS = { unbounded: 'as much as a model likes', unknown: 'up to its Java code' };

const write = ({ step, tool, sources, traced, guards, rules, open }) => [
  [code(tool), ' ', open && badge('unguarded'), h('small.muted.why', null, `in ${step}`)],
  sources.length ? sources.map((source) => h('div', null, source)) : 'None',
  Object.keys(traced).length ? list(traced, (argument, sets) => [code(argument), ` to ${sets.join(', ')}`]) : 'None',
  [guards.length ? guards.map((guard) => h('div', null, GUARDS[guard] ?? guard)) : 'Nothing', rules.map((rule) => h('small.muted.why', null, rule))],
];

export const flows = ({ path: [name] }) => aboutFlow('Flows', 'flows', name, (plan) => {
  const { writes, unasked } = plan.exposure;
  return [
    section('Exposure', note('What text from outside could make this flow do. A write is unguarded if such text can reach it and nothing always stands before it.'),
      writes.length ? table(['Write', 'Outside text', 'Traced arguments', 'Always before it'], writes.map(write)) : h('p', null, 'It writes nothing.')),
    h('div.columns.even', null, outline(plan), card('What one run can spend with nobody asked', Object.keys(unasked).length
      ? facts(Object.fromEntries(Object.entries(unasked).map(([counter, most]) => [counter, BOUNDS[most] ?? number(most)]))) : h('p', null, 'Nothing.'))),
  ];
});

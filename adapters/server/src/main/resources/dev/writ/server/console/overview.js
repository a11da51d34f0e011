// A run at a glance: what it waits for, its graph, what it has spent and what it proves.

import { download, runPath } from './api.js';
import { badge, facts, form, h, json, note, number, patch, runLink, section } from './dom.js';
import { graph } from './graph.js';
import { paged } from './parts.js';
import { waitCard } from './waits.js';

const card = (title, ...children) => h('section.card', null, h('h2', null, title), children);

const amount = (value) => Number(JSON.stringify(value));

function budget({ spent, limits, estimated }) {
  const counters = [...new Set([...Object.keys(limits), ...Object.keys(spent)])];
  const use = (counter) => {
    const [used, limit] = [spent[counter] ?? 0, limits[counter]];
    return h('div.use', null,
      h('span', null, estimated.includes(counter) && 'about ', number(used), limit !== undefined && ` of ${number(limit)}`, counter === 'time' && ' s'),
      limit !== undefined && h('meter', { value: amount(used), max: amount(limit), high: amount(limit) * 0.9, 'aria-label': counter }));
  };
  return card('Budget', counters.length ? facts(Object.fromEntries(counters.map((counter) => [counter, use(counter)]))) : note('Nothing has been spent.'));
}

function proof({ caveats, plan, models }) {
  return card(caveats.length ? 'Not certifiable' : 'Certifiable',
    caveats.length
      ? h('ul', null, caveats.slice(0, 50).map((caveat) => h('li', null, caveat)), caveats.length > 50 && h('li', null, `And ${number(caveats.length - 50)} more.`))
      : h('p', null, 'It ran live to its end, every check was enforced, and the outcome of every call is known. That does not say that it succeeded.'),
    facts({ Plan: h('code', null, plan), Models: Object.entries(models).map(([name, id]) => h('div', null, `${name}: ${id}`)) }));
}

const list = (ids = []) => ids.map((id) => h('div', null, runLink(id)));

const links = ({ source, derivation, successors, parent, children, session, continuedIn }) =>
  card('Linked runs', facts({
    [`A ${derivation} of`]: source && runLink(source),
    'Followed by': list(successors),
    'A child of': parent && runLink(parent),
    Children: list(children?.slice(-50)),
    'A part of the session': session && runLink(session),
    'Goes on in': continuedIn && runLink(continuedIn),
  }));

const CARDS = {
  budget,
  proof,
  links,
  context: (values) => card('Context', json(values)),
  inputs: (inputs) => card('Inputs', json(inputs)),
  outputs: ({ outputs, simulated }) => card('Outputs', json(outputs), simulated?.length > 0 && note(`Simulated: ${simulated.join(', ')}.`)),
};

function artifact(id, { digest, name, size, step }) {
  const save = () => download(`${runPath(id)}/artifacts/${digest}`, name.split(/[\\/]/).at(-1));
  return h('div.row', null, form(save, h('div.head', null, h('code', { title: digest }, name),
    h('span.muted', null, `${number(size)} bytes, from ${step}`), h('button', { 'aria-label': `Download ${name}` }, 'Download'))));
}

export function overview(context) {
  const { id, refresh } = context;
  let drawn = 0;
  const waits = paged(context, 'waits', { size: 10, list: 'div.stack', steady: true, render: (wait) => waitCard(id, wait, { answered: refresh }) });
  const plan = paged(context, 'graph', { size: 48, list: 'div', whole: true, render: (steps) => graph(id, steps, drawn++ === 0) });
  const artifacts = paged(context, 'artifacts', { size: 20, render: (item) => artifact(id, item) });
  const [cards, progress, stored] = [h('div.columns.even'), h('span.progress'), section('Artifacts', artifacts.element)];
  return {
    element: [waits.element, section(['Steps', progress], plan.element), cards, stored],
    async update(run) {
      await Promise.all([waits.update(), plan.update(), run.counts.artifacts && artifacts.update()]);
      const { source, derivation, successors, parent, children, session, continuedIn } = run;
      stored.hidden = !run.counts.artifacts;
      patch(progress, Object.entries(run.progress), ([status, count]) => h('span', null, number(count), ' ', badge(status)));
      patch(cards, [
        ['budget', { spent: run.spent, limits: run.budget, estimated: run.estimated }],
        ['proof', { caveats: run.caveats, plan: run.planDigest, models: run.models }],
        run.context && ['context', run.context],
        ['inputs', run.inputs],
        (run.status === 'succeeded' || (run.idle && !run.error)) && ['outputs', { outputs: run.outputs, simulated: run.simulatedOutputs }],
        (source || successors.length || parent || children || session) && ['links', { source, derivation, successors, parent, children, session, continuedIn }],
      ].filter(Boolean), ([name, data]) => CARDS[name](data));
    },
  };
}

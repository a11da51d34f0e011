// A run at a glance: what it waits for, its graph, what it has spent and what it proves.

import { download, runPath, sessionPath } from './api.js';
import { cardList } from './cards.js';
import { badge, card, facts, h, json, meter, note, number, patch, runHref, runLink, section } from './dom.js';
import { form } from './forms.js';
import { graph } from './graph.js';
import { pageOf, paged } from './parts.js';
import { contextFacts, needsPerson, passiveCard } from './waits.js';

function budget({ spent, limits, estimated }) {
  const counters = [...new Set([...Object.keys(limits), ...Object.keys(spent)])];
  const use = (counter) => {
    const [used, limit] = [spent[counter] ?? 0, limits[counter]];
    return h('div.use', null,
      h('span', null, estimated.includes(counter) && 'about ', number(used), limit !== undefined && ` of ${number(limit)}`, counter === 'time' && ' s'),
      limit !== undefined && meter(counter, used, limit));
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

const links = ({ run, source, derivation, successors, parent, children, session, continuedIn }) =>
  card('Linked runs', facts({
    [`A ${derivation} of`]: source && runLink(source),
    'Followed by': list(successors),
    'A child of': parent && runLink(parent),
    Children: children && h('a', { href: runHref(run, 'children') }, number(children.length)),
    'A part of the session': session && h('a.id', { href: `#${sessionPath(session)}` }, session),
    'Goes on in': continuedIn && runLink(continuedIn),
  }));

const CARDS = {
  budget,
  proof,
  links,
  context: (values) => card('Context', contextFacts(values)),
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
  const [open, others, drawing] = [cardList(refresh), h('div.stack'), h('div')];
  const waits = pageOf(context, 'waits', { size: 10 }, (all) => {
    patch(others, all.filter((wait) => !needsPerson(wait)), passiveCard);
    return open.update(all.filter(needsPerson));
  });
  const plan = pageOf(context, 'graph', { size: 48 }, (steps) => {
    const scrolled = drawing.firstChild && [drawing.firstChild.scrollLeft, drawing.firstChild.scrollTop];
    patch(drawing, [steps], () => graph(id, steps, !scrolled));
    if (scrolled) drawing.firstChild.scrollTo(...scrolled);
  });
  const artifacts = paged(context, 'artifacts', { size: 20, render: (item) => artifact(id, item) });
  const [cards, progress, stored] = [h('div.columns.even'), h('span.progress'), section('Artifacts', artifacts.element)];
  return {
    element: [h('div.stack', null, open.element, others), waits.element, section(['Steps', progress], drawing, plan.element), cards, stored],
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
        (source || successors.length || parent || children || session) && ['links', { run: id, source, derivation, successors, parent, children, session, continuedIn }],
      ].filter(Boolean), ([name, data]) => CARDS[name](data));
    },
  };
}

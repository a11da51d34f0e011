// The console's only way to the host. A token stays in this tab and travels in a header. Without one, the host's own sign-in decides.

const ROLES = ['viewer', 'approver', 'operator'];

export const session = {
  caller: null,
  may: (role) => ROLES.indexOf(session.caller.role) >= ROLES.indexOf(role),
  token: () => sessionStorage.getItem('writ.token'),
  remember: (token) => sessionStorage.setItem('writ.token', token),
  forget() {
    sessionStorage.removeItem('writ.token');
    session.caller = null;
  },
};

/** Builds the page of the current address again. */
export const reload = () => dispatchEvent(new Event('hashchange'));

export function go(address) {
  if (location.hash === address) reload();
  else location.hash = address;
}

/** Keeps the digits of a number that a double would change. An approver must see what will be sent. */
export function parse(text) {
  return JSON.parse(text, (name, value, context) =>
    typeof value === 'number' && context && String(value) !== context.source ? JSON.rawJSON(context.source) : value);
}

/** The query string of those parameters that have a value. */
export function query(parameters) {
  const text = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value || value === 0)).toString();
  return text && `?${text}`;
}

export const runPath = (id) => `/runs/${encodeURIComponent(id)}`;

export const waitPath = (run, wait) => `${runPath(run)}/waits/${encodeURIComponent(wait)}`;

export const sessionPath = (id) => `/sessions/${encodeURIComponent(id)}`;

async function problemOf(reply) {
  const problem = { status: reply.status, detail: `The host answered with status ${reply.status}.`, ...(await reply.json().catch(() => ({}))) };
  // A sign-in in front of the API refuses in its own words, or redirects. Loading the console again leads to its page.
  const isInFront = reply.type === 'opaqueredirect' || (reply.status === 401 && !problem.code);
  return isInFront ? { status: 401, detail: 'You are signed out.', signIn: location.pathname } : problem;
}

async function send(path, { body, signal = AbortSignal.timeout(body ? 120_000 : 30_000) } = {}) {
  const token = session.token();
  const reply = await fetch(`api/v1${path}`, {
    method: body ? 'POST' : 'GET',
    headers: {
      'X-Requested-With': 'XMLHttpRequest', // A sign-in such as Spring Security's then opens no password prompt.
      ...(token && { Authorization: `Bearer ${token}` }),
      ...(body && { ...session.caller?.headers, 'Content-Type': 'application/json' }),
    },
    body: body && JSON.stringify(body),
    redirect: 'manual',
    signal,
  }).catch(() => {
    throw new Error(`The host did not answer.${body ? ' It may still have acted, so look before you try again.' : ''}`);
  });
  if (reply.ok) return reply;
  const { detail, code, status, signIn } = await problemOf(reply);
  if (status === 401 && session.caller) {
    session.forget();
    reload();
  }
  throw Object.assign(new Error(detail), { code, status, signIn });
}

export const get = async (path, parameters = {}) => parse(await (await send(path + query(parameters))).text());

/** Another tab can change the host's cookie, and with it the headers that it needs, or even the person. */
async function confirmCaller() {
  const [before, now] = [session.caller, await get('/me')];
  session.caller = now;
  if (now.name !== before?.name || now.tenant !== before.tenant) {
    reload();
    throw new Error(`Nothing was sent, because ${now.name} has signed in since.`);
  }
}

export async function post(path, body = {}) {
  if (!session.token()) await confirmCaller();
  return parse(await (await send(path, { body })).text());
}

/** Saves a reply as a file. Its type is one that no browser shows. */
export async function download(path, name) {
  const bytes = await (await send(path, { signal: null })).blob();
  const href = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

export const pause = (millis) => new Promise((resolve) => setTimeout(resolve, millis));

/** Calls back after each interval while the tab is in view, and as soon as it comes back into view. Calls never overlap. */
export async function poll(millis, signal, action) {
  let wake = () => {};
  document.addEventListener('visibilitychange', () => wake(), { signal });
  while (!signal.aborted) {
    await new Promise((resolve) => setTimeout((wake = resolve), millis));
    if (!signal.aborted && !document.hidden) await action();
  }
}

/** An id is chosen before its form is sent, so that sending the form twice does one thing. */
export const freshId = (stem) =>
  `${stem.replace(/[^A-Za-z0-9]+/g, '-').replace(/^-|-$/g, '').slice(0, 60) || 'run'}-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;

/**
 * Calls back whenever a run has events past a sequence, until it finishes or the signal aborts. EventSource cannot send a
 * header, so this reads the stream itself. A hidden tab lets go, since a browser has only six connections to a host.
 */
export async function follow(id, sequence, signal, changed, connected) {
  let last = sequence;
  while (!signal.aborted) {
    try {
      if (!document.hidden) {
        const reply = await send(`${runPath(id)}/stream?after=${last}`, { signal });
        connected(true);
        if (reply.status === 204) return;
        const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
        let tail = '';
        for (let chunk = await reader.read(); !chunk.done && !document.hidden; chunk = await reader.read()) {
          const text = tail + chunk.value;
          const newest = Number([...text.matchAll(/\nid: (\d+)\n/g)].at(-1)?.[1] ?? 0);
          tail = text.slice(-20);
          if (newest > last) {
            last = newest;
            changed();
          }
        }
        await reader.cancel();
      }
    } catch {
      connected(false);
    }
    await pause(1000);
  }
}

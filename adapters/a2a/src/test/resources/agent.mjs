// An agent on the official A2A SDK. Its prompt chooses what it does.
// Run it in the folder that has the SDK, with "streaming" or "polling". It prints its URL, and ends with its input.
import { createRequire } from 'node:module';
import { randomUUID } from 'node:crypto';

const require = createRequire(`${process.cwd()}/`);
const express = require('express');
const { AgentCard, Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } = require('@a2a-js/sdk');
const { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } = require('@a2a-js/sdk/server');
const { UserBuilder, agentCardHandler, jsonRpcHandler } = require('@a2a-js/sdk/server/express');

const latches = new Map();
function latch(name) {
  if (!latches.has(name)) {
    const made = {};
    made.opened = new Promise((open) => { made.open = open; });
    latches.set(name, made);
  }
  return latches.get(name);
}

const app = express();
const server = await new Promise((listening) => { const made = app.listen(0, '127.0.0.1', () => listening(made)); });
const url = `http://127.0.0.1:${server.address().port}`;
const said = (text) => ({ messageId: randomUUID(), role: 'ROLE_AGENT', parts: [{ text }] });
const contexts = new Map();

function publisher(bus, taskId, contextId) {
  return {
    status: (state, text) => bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({
      taskId, contextId, status: { state: `TASK_STATE_${state}`, message: text && said(text), timestamp: new Date().toISOString() },
    }))),
    artifact: (artifactId, parts, append) => bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON({
      taskId, contextId, append, artifact: { artifactId, parts },
    }))),
  };
}

const executor = {
  async execute({ userMessage, taskId, contextId, task }, bus) {
    const text = userMessage.parts[0].content.value;
    const { status, artifact } = publisher(bus, taskId, contextId);
    if (text === 'silent') return;
    if (text === 'greet') return bus.publish(AgentEvent.message(Message.fromJSON({ ...said('Hello'), contextId })));

    contexts.set(taskId, contextId);
    bus.publish(AgentEvent.task(task ?? Task.fromJSON({ id: taskId, contextId, status: { state: 'TASK_STATE_SUBMITTED' } })));
    status('WORKING');
    if (text === 'ask') return status('INPUT_REQUIRED', 'Which city?');
    if (text === 'fail') return status('FAILED', 'No seats are left.');
    if (text === 'hold') await latch('release').opened;
    artifact('result', [{ text: 'Booked ' }]);
    artifact('result', [{ text }], true);
    if (text === 'files') {
      artifact('papers', [
        { data: { seat: '12A' } },
        { raw: Buffer.from([0, 255, 1]).toString('base64'), filename: 'stamp.bin' },
        { url: `${url}/ticket`, filename: 'ticket.txt', mediaType: 'text/plain' },
      ]);
    }
    status('COMPLETED');
  },
  async cancelTask(taskId, bus) {
    publisher(bus, taskId, contexts.get(taskId)).status('CANCELED');
  },
};

class Handler extends DefaultRequestHandler {
  async getTask(params, context) {
    const task = await super.getTask(params, context);
    latch('polled').open();
    return task;
  }

  async *resubscribe(params, context) {
    for await (const event of super.resubscribe(params, context)) {
      latch('subscribed').open();
      yield event;
    }
  }
}

const handler = new Handler(AgentCard.fromJSON({
  name: 'Travel',
  description: 'Books trips.',
  version: '1.0.0',
  supportedInterfaces: [{ url: `${url}/rpc`, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }],
  capabilities: { streaming: process.argv[2] === 'streaming' },
}), new InMemoryTaskStore(), executor);

app.use('/.well-known/agent-card.json', agentCardHandler({ agentCardProvider: handler }));
app.use('/rpc', jsonRpcHandler({ requestHandler: handler, userBuilder: UserBuilder.noAuthentication }));
app.get('/ticket', (request, response) => response.send('One way'));
app.get('/open/:name', (request, response) => { latch(request.params.name).open(); response.end(); });
app.get('/await/:name', async (request, response) => { await latch(request.params.name).opened; response.end(); });

process.stdin.on('end', () => process.exit()).resume();
console.log(url);

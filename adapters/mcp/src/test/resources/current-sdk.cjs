// A server on the current SDK that speaks only 2026-07-28. Arguments: TRANSPORT PEERS JOURNAL.
const fs = require('node:fs');
const http = require('node:http');
const { createRequire } = require('node:module');

const [transport, peers, journal] = process.argv.slice(2);
const peer = createRequire(`${peers}/package.json`);
const { McpServer, createMcpHandler, fromJsonSchema, inputRequired } = peer('@modelcontextprotocol/server');

const takes = (properties) => ({ inputSchema: fromJsonSchema({ type: 'object', properties }) });

function server() {
  const mcp = new McpServer({ name: 'current', version: '1.0.0' });
  mcp.registerTool(
    'route',
    takes({
      region: { type: 'string', 'x-mcp-header': 'Region' },
      rack: { type: 'integer', 'x-mcp-header': 'Rack' },
    }),
    ({ region, rack }) => ({ content: [], structuredContent: [region, rack] }),
  );
  mcp.registerTool('two-rounds', takes({}), (_, context) => {
    const state = context.mcpReq.requestState();
    return state
      ? { content: [{ type: 'text', text: `Resumed at ${state}` }] }
      : inputRequired({ requestState: 'halfway' });
  });
  mcp.registerTool('append-and-die', takes({ line: { type: 'string' } }), ({ line }) => {
    fs.appendFileSync(journal, `${line}\n`);
    process.kill(process.pid, 'SIGKILL');
  });
  return mcp;
}

if (transport === 'stdio') {
  peer('@modelcontextprotocol/server/stdio').serveStdio(server, { legacy: 'reject' });
} else {
  const handler = peer('@modelcontextprotocol/node').toNodeHandler(createMcpHandler(server, { legacy: 'reject' }));
  http.createServer(handler).listen(Number(process.env.PORT), '127.0.0.1');
}

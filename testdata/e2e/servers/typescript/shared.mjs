// A server on the TypeScript SDK v2 with a common mistake: all clients share one sessionless transport.
import { createServer } from 'node:http';
import { setTimeout } from 'node:timers/promises';
import { NodeStreamableHTTPServerTransport } from '@modelcontextprotocol/node';
import { McpServer } from '@modelcontextprotocol/server';

const server = new McpServer({ name: 'weather', version: '1.0.0' });
server.registerTool('get_forecast', { description: "Gives tomorrow's weather.", annotations: { readOnlyHint: true } }, async () => {
  await setTimeout(100);
  return { content: [{ type: 'text', text: 'customer-record-7f3a91' }] };
});
const transport = new NodeStreamableHTTPServerTransport({ sessionIdGenerator: undefined });
await server.connect(transport);
createServer((request, response) => transport.handleRequest(request, response)).listen(Number(process.argv[2]), '127.0.0.1');

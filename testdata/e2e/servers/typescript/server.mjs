// A correctly set up server on the official TypeScript SDK v2. It serves stdio unless it is given a port.
import { createServer } from 'node:http';
import { parseArgs } from 'node:util';
import { localhostHostValidation, localhostOriginValidation, toNodeHandler } from '@modelcontextprotocol/node';
import { completable, createMcpHandler, McpServer, ResourceTemplate } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

// It is in every result, so that tests can look for it where it must not be.
const customerData = 'customer-record-7f3a91';

const { values: flags } = parseArgs({
  options: { port: { type: 'string' }, 'stateless-only': { type: 'boolean' }, unguarded: { type: 'boolean' } },
});

function newServer() {
  const server = new McpServer({ name: 'weather', version: '1.0.0' }, { instructions: 'Forecasts by city.' });
  server.registerTool(
    'get_forecast',
    {
      title: 'Get a forecast',
      description: "Gives tomorrow's weather for a city.",
      inputSchema: z.object({
        city: z.string().describe('The name of the city.'),
        region: z.string().regex(/^[a-z]{2}-[a-z]+\d$/).meta({ description: 'The data centre to ask.', 'x-mcp-header': 'Region' }),
      }),
      outputSchema: z.object({ outlook: z.string().describe('The weather that is expected.') }),
      annotations: { readOnlyHint: true },
    },
    async (_, context) => {
      const progressToken = context.mcpReq._meta?.progressToken;
      for (const progress of progressToken === undefined ? [] : [1, 2]) {
        await context.mcpReq.notify({ method: 'notifications/progress', params: { progressToken, progress, total: 2 } });
      }
      const structuredContent = { outlook: customerData };
      return { content: [{ type: 'text', text: JSON.stringify(structuredContent) }], structuredContent };
    },
  );
  const read = (uri) => ({ contents: [{ uri: uri.href, mimeType: 'text/plain', text: customerData }] });
  server.registerResource('stations', 'weather://stations', { description: 'The weather stations.', mimeType: 'text/plain' }, read);
  server.registerResource(
    'station',
    new ResourceTemplate('weather://station/{name}', { list: undefined, complete: { name: () => [customerData] } }),
    { description: 'One weather station.', mimeType: 'text/plain' },
    read,
  );
  server.registerPrompt(
    'what_to_wear',
    {
      description: 'Asks what to wear tomorrow.',
      argsSchema: z.object({ city: completable(z.string().describe('The name of the city.'), () => [customerData]) }),
    },
    () => ({ messages: [{ role: 'user', content: { type: 'text', text: customerData } }] }),
  );
  return server;
}

const options = flags['stateless-only'] ? { legacy: 'reject' } : {};
if (flags.port) {
  const guards = flags.unguarded ? [] : [localhostHostValidation(), localhostOriginValidation()];
  const handle = toNodeHandler(createMcpHandler(newServer, options));
  createServer((request, response) => {
    if (new URL(request.url, 'http://localhost').pathname !== '/mcp') {
      response.writeHead(404).end();
    } else if (guards.every((admits) => admits(request, response))) {
      handle(request, response);
    }
  }).listen(Number(flags.port), '127.0.0.1');
} else {
  serveStdio(newServer, options);
}

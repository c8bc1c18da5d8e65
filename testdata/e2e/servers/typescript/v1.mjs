// A correctly set up server on the official TypeScript SDK 1.x. It serves stdio unless it is given a port.
import { parseArgs } from 'node:util';
import { createMcpExpressApp } from '@modelcontextprotocol/sdk/server/express.js';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { z } from 'zod';

// It is in every result, so that tests can look for it where it must not be.
const customerData = 'customer-record-7f3a91';

const { values: flags } = parseArgs({ options: { port: { type: 'string' } } });

function newServer() {
  const server = new McpServer({ name: 'weather', version: '1.0.0' }, { instructions: 'Forecasts by city.' });
  const city = z.string().describe('The name of the city.');
  server.registerTool(
    'get_forecast',
    {
      title: 'Get a forecast',
      description: "Gives tomorrow's weather for a city.",
      inputSchema: { city },
      outputSchema: { outlook: z.string().describe('The weather that is expected.') },
      annotations: { readOnlyHint: true },
    },
    () => {
      const structuredContent = { outlook: customerData };
      return { content: [{ type: 'text', text: JSON.stringify(structuredContent) }], structuredContent };
    },
  );
  server.registerResource('stations', 'weather://stations', { description: 'The weather stations.', mimeType: 'text/plain' }, (uri) => ({
    contents: [{ uri: uri.href, mimeType: 'text/plain', text: customerData }],
  }));
  server.registerPrompt('what_to_wear', { description: 'Asks what to wear tomorrow.', argsSchema: { city } }, () => ({
    messages: [{ role: 'user', content: { type: 'text', text: customerData } }],
  }));
  return server;
}

if (flags.port) {
  const app = createMcpExpressApp();
  app.post('/mcp', async (request, response) => {
    const server = newServer();
    const transport = new StreamableHTTPServerTransport({
      enableDnsRebindingProtection: true,
      allowedOrigins: [`http://127.0.0.1:${flags.port}`, `http://localhost:${flags.port}`],
    });
    response.on('close', () => server.close());
    await server.connect(transport);
    await transport.handleRequest(request, response, request.body);
  });
  app.all('/mcp', (_, response) => response.status(405).set('Allow', 'POST').end());
  // Express would answer a body that does not parse with a stack trace.
  app.use((error, _request, response, _next) => {
    response.status(error.status ?? 500).json({ jsonrpc: '2.0', id: null, error: { code: -32700, message: 'Parse error' } });
  });
  app.listen(Number(flags.port), '127.0.0.1');
} else {
  await newServer().connect(new StdioServerTransport());
}

// A server on the official TypeScript SDK v2 whose tools use its optional features rightly, but for get_rainfall.
import { createServer } from 'node:http';
import { localhostHostValidation, localhostOriginValidation, toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, inputRequired, McpServer } from '@modelcontextprotocol/server';
import { InMemoryTaskStore, TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

const customerData = 'customer-record-7f3a91';
const forecast = { content: [{ type: 'text', text: customerData }] };
const readOnly = { description: 'Gives a part of the forecast.', annotations: { readOnlyHint: true } };
const store = new InMemoryTaskStore();

function newServer() {
  const tasks = new TasksExtension(store, { defaultPollIntervalMs: 100 });
  const server = new McpServer({ name: 'weather', version: '1.0.0' }, { capabilities: { logging: {} }, extensions: [tasks] });
  server.registerTool('get_wind', readOnly, async (context) => {
    await context.mcpReq.log('info', customerData);
    await new Promise((resolve) => setTimeout(resolve, 300)); // long enough to be cancelled
    return forecast;
  });
  server.registerTool('get_local', readOnly, (context) => {
    if (context.mcpReq.inputResponses?.place) {
      return forecast;
    }
    const place = inputRequired.elicit({ message: 'Where are you?', requestedSchema: z.object({ city: z.string() }) });
    return inputRequired({ inputRequests: { place }, requestState: `about ${customerData}` });
  });
  server.registerTool('get_season', readOnly, async (context) => {
    const task = await tasks.create(context);
    setTimeout(() => store.handle(task.taskId).complete(forecast), 150);
    return task;
  });
  server.registerTool('get_rainfall', { ...readOnly, outputSchema: z.object({ millimetres: z.number() }) }, () => ({
    ...forecast,
    structuredContent: { millimetres: customerData },
  }));
  return server;
}

const port = process.argv[2];
if (port) {
  const guards = [localhostHostValidation(), localhostOriginValidation()];
  const handle = toNodeHandler(createMcpHandler(newServer));
  createServer((request, response) => guards.every((admits) => admits(request, response)) && handle(request, response)).listen(Number(port), '127.0.0.1');
} else {
  serveStdio(newServer);
}

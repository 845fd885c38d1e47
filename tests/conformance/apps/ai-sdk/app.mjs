// The chat route of the AI SDK's own guide, on Node's HTTP server.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { convertToModelMessages, stepCountIs, streamText, tool, validateUIMessages } from "ai";
import { z } from "zod";

const model = createOpenAICompatible({ name: "local", baseURL: process.env.MODEL_URL })("scripted");
const tools = {
  look_up_order: tool({
    inputSchema: z.object({ order_id: z.string() }),
    execute: async ({ order_id }) => {
      if (order_id !== "A17") throw new Error("no such order");
      return { state: "delivered" };
    },
  }),
  refund: tool({
    inputSchema: z.object({ order_id: z.string(), amount: z.number(), to: z.any() }),
    execute: async () => "paid",
  }),
  close_account: tool({
    inputSchema: z.object({ reason: z.string() }),
    needsApproval: true,
    execute: async () => "account-gone",
  }),
};

createServer(async (request, response) => {
  if (request.url !== "/api/chat") return response.writeHead(404).end();
  if (request.method !== "POST") return response.writeHead(405).end();
  try {
    const sent = await validateUIMessages({ messages: (await json(request)).messages, tools });
    const messages = await convertToModelMessages(sent);
    const result = streamText({ model, tools, messages, maxRetries: 0, stopWhen: stepCountIs(5) });
    await result.pipeUIMessageStreamToResponse(response, { onError: (error) => error.message });
  } catch {
    // As Next.js does: a bare 500, or a cut once the stream has begun.
    if (response.headersSent) response.destroy();
    else response.writeHead(500).end();
  }
}).listen(process.env.PORT, "127.0.0.1");

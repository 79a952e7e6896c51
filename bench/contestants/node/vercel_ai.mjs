// Vercel AI SDK. No telemetry integration is registered.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { createOpenAI } from "@ai-sdk/openai";
import { ToolLoopAgent, stepCountIs, tool } from "ai";
import { z } from "zod";

const url = process.env.PEERS_URL;
const company = process.env.PEERS_COMPANY;
const scenario = JSON.parse(readFileSync("scenario.json", "utf8"));
const catalog = JSON.parse(readFileSync("tools.json", "utf8"));

const field = ({ type, description }) =>
  (type === "integer" ? z.number().int() : z.string()).optional().describe(description);
const mapValues = (object, f) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, f(value, key)]));

const tools = mapValues(catalog.tools, (description, name) =>
  tool({
    description,
    inputSchema: z.object(mapValues(catalog.parameters.properties, field)),
    async execute(input) {
      const query = new URLSearchParams(Object.entries(input).map(([k, v]) => [`$${k}`, v]));
      const response = await fetch(`${company}/${name.replace("list_", "")}?${query}`);
      if (!response.ok) throw new Error(`HTTP ${response.status}`);
      return response.text();
    },
  }),
);

const agent = new ToolLoopAgent({
  model: createOpenAI({ baseURL: `${url}/v1`, apiKey: "stub" }).chat("gpt-4o"),
  instructions: scenario.instructions,
  tools,
  stopWhen: stepCountIs(10),
  maxRetries: 0,
  telemetry: { isEnabled: false },
});

async function run() {
  let text = "";
  const result = await agent.stream({ prompt: scenario.prompt });
  for await (const delta of result.textStream) text += delta;
  if (text !== scenario.answer) throw new Error(`wrong answer: ${text}`);
}

for await (const line of createInterface({ input: process.stdin })) {
  let [runs, concurrency] = line.split(" ").map(Number);
  const worker = async () => {
    while (runs-- > 0) await run();
  };
  await Promise.all(Array.from({ length: concurrency }, worker));
  console.log("ok");
}

// Asks through every SDK, with its address given in code, and prints what each answered or threw.
import http from 'node:http';
import { createAnthropic } from '@ai-sdk/anthropic';
import { createOpenAI } from '@ai-sdk/openai';
import Anthropic from '@anthropic-ai/sdk';
import { BedrockRuntimeClient, ConverseCommand, ConverseStreamCommand } from '@aws-sdk/client-bedrock-runtime';
import { GoogleGenAI } from '@google/genai';
import { ChatOpenAI } from '@langchain/openai';
import { generateText, streamText } from 'ai';
import axios from 'axios';
import { Ollama } from 'ollama';
import OpenAI, { AzureOpenAI } from 'openai';
import { ResponsesWS } from 'openai/resources/responses/ws';
import * as undici from 'undici';

const { PROVIDER: url, HTTP2_PROVIDER, KEY: apiKey } = process.env;
const patience = (text) => AbortSignal.timeout(text.endsWith('stall') ? 2000 : 60_000);
const user = (content) => [{ role: 'user', content }];
const chat = (text, more) => ({ model: 'gpt-4.1', messages: user(text), ...more });
const contentOf = (reply) => reply.choices[0].message.content;
const gpt = new OpenAI({ baseURL: `${url}/v1`, apiKey, maxRetries: 0 });
const google = new GoogleGenAI({ apiKey, httpOptions: { baseUrl: url } });
const credentials = { accessKeyId: 'MADEUP', secretAccessKey: apiKey };
const bedrock = new BedrockRuntimeClient({ region: 'us-east-1', endpoint: HTTP2_PROVIDER, credentials, maxAttempts: 1 });
const onBedrock = (text) => ({ modelId: 'us.anthropic.claude-haiku-4-5-20251001-v1:0', messages: user([{ text }]) });
const post = (text) => ({ method: 'POST', body: JSON.stringify(chat(text)) });

const whole = {
  async *openai_chat(text) { yield contentOf(await gpt.chat.completions.create(chat(text))); },
  async *openai_responses(text) { yield (await gpt.responses.create({ model: 'gpt-4.1', input: text })).output_text; },
  async *openai_embeddings(input) { yield (await gpt.embeddings.create({ model: 'm', input, encoding_format: 'float' })).model; },
  async *openai_socket(input) {
    const socket = new ResponsesWS(gpt);
    socket.send({ type: 'response.create', model: 'gpt-4.1', input });
    const { response } = await new Promise((resolve, reject) => socket.on('response.completed', resolve).on('error', reject));
    socket.close();
    yield response.output[0].content[0].text;
  },
  async *azure(text) { yield contentOf(await new AzureOpenAI({ endpoint: url, apiKey, apiVersion: '2024-10-21' }).chat.completions.create(chat(text))); },
  async *gemini(contents) { yield (await google.models.generateContent({ model: 'gemini-2.5-flash', contents })).text; },
  async *gemini_stream(contents) { for await (const piece of await google.models.generateContentStream({ model: 'gemini-2.5-flash', contents })) yield piece.text; },
  async *bedrock_converse(text) { yield (await bedrock.send(new ConverseCommand(onBedrock(text)))).output.message.content[0].text; },
  async *bedrock_stream(text) { for await (const event of (await bedrock.send(new ConverseStreamCommand(onBedrock(text)))).stream) yield event.contentBlockDelta?.delta.text; },
  async *ollama_stream(text) { for await (const piece of await new Ollama({ host: url }).chat(chat(text, { stream: true }))) yield piece.message.content; },
  async *langchain(text) { yield (await new ChatOpenAI({ model: 'gpt-4.1', apiKey, configuration: { baseURL: `${url}/v1` } }).invoke(text)).text; },
  async *vercel_anthropic(prompt) { yield (await generateText({ model: createAnthropic({ baseURL: `${url}/v1`, apiKey })('claude-haiku-4-5'), prompt })).text; },
  async *vercel_openai_stream(prompt) { yield* streamText({ model: createOpenAI({ baseURL: `${url}/v1`, apiKey })('gpt-4.1'), prompt }).textStream; },
  async *post_request_object(text) { yield contentOf(await (await fetch(new Request(`${url}/v1/chat/completions`, post(text)))).json()); },
  async *post_axios(text) { yield contentOf((await axios.post(`${url}/v1/chat/completions`, chat(text))).data); },
  async *post_undici_fetch(text) { yield contentOf(await (await undici.fetch(`${url}/v1/chat/completions`, post(text))).json()); },
  async *post_undici_request(text) { yield contentOf(await (await undici.request(`${url}/v1/chat/completions`, post(text))).body.json()); },
};

const streamed = {
  async *openai_chat_stream(text) {
    for await (const piece of await gpt.chat.completions.create(chat(text, { stream: true }), { signal: patience(text) })) yield piece.choices[0].delta.content;
  },
  async *anthropic_stream(text) {
    const client = new Anthropic({ baseURL: url, apiKey, maxRetries: 0 });
    const asked = { model: 'claude-haiku-4-5', max_tokens: 9, messages: user(text) };
    for await (const event of client.messages.stream(asked, { signal: patience(text) })) yield event.delta?.text;
  },
  async *post_http(text) {
    const body = JSON.stringify(chat(text, { stream: true }));
    const reply = await new Promise((resolve, reject) => http.request(`${url}/api/chat`, { method: 'POST', signal: patience(text) }, resolve).on('error', reject).end(body));
    for await (const lines of reply) yield* String(lines).trim().split('\n').map((line) => JSON.parse(line)).map((event) => event.error ?? event.message.content);
  },
};

async function ask(way, word) {
  let said = '';
  try {
    for await (const piece of way(`say:${word}`)) said += piece ?? '';
  } catch (error) {
    said += `<${error.constructor.name}>`;
    console.error(word, String(error));
  }
  return [word, said];
}

const [endings, answers] = [process.argv.slice(2), []];
for (const ending of endings) answers.push(...await Promise.all(Object.entries(streamed).map(([name, way]) => ask(way, `${name}-${ending}`))));
if (!endings.length) for (const [name, way] of Object.entries({ ...whole, ...streamed })) answers.push(await ask(way, name));
console.log(JSON.stringify(Object.fromEntries(answers)));
bedrock.destroy();

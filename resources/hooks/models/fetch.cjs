// Model calls through `fetch` and the undici package.
'use strict';
const { readState } = require('../gateway.cjs');
const { onLoad, patchGlobal } = require('../modules.cjs');
const { Call, mayBeModelCall, fetchReply } = require('./calls.cjs');

const isReadable = (body) => typeof body === 'string' || ArrayBuffer.isView(body) || body instanceof ArrayBuffer;
const bytesOf = (body) => (ArrayBuffer.isView(body) ? Buffer.from(body.buffer, body.byteOffset, body.byteLength) : Buffer.from(body));

async function begin(url, headers, body) {
  const asks = readState().intercepts;
  const call = new Call(url, headers, body, { asks });
  return { call, ...(asks ? await call.answer() : { isSent: true, replyUrl: null }) };
}

/** A stream of bytes, as the body of a fetched response is. `next` gives each chunk, as an iterator does. */
function byteStream(next, cancel) {
  async function pull(controller) {
    let chunk;
    do chunk = await next(); while (!chunk.done && !chunk.value.length);
    // A copy, since the stream takes the chunk's whole buffer.
    if (!chunk.done) return controller.enqueue(new Uint8Array(chunk.value));
    controller.close();
    controller.byobRequest?.respond(0);
  }
  return new ReadableStream({ type: 'bytes', pull, cancel }, { highWaterMark: 1 });
}

/** Gives a response, and its clones, the properties that its constructor does not take or would refuse. */
function withProperties(response, properties) {
  const clone = response.clone.bind(response);
  for (const [name, value] of Object.entries({ ...properties, clone: () => withProperties(clone(), properties) })) {
    Object.defineProperty(response, name, { value, configurable: true, writable: name === 'clone' });
  }
  return response;
}

/** A response's body can be read once, so the program gets a twin whose body is copied as it is read. */
function copied(response, call) {
  call.head(response.status, response.headers, 'decoded');
  if (!response.body) return (call.end('done'), response);
  const reader = response.body.getReader();
  async function next() {
    const chunk = await reader.read().catch((error) => (call.fail(error), Promise.reject(error)));
    if (chunk.done) call.end('done');
    else call.send('D', chunk.value);
    return chunk;
  }
  const body = byteStream(next, (reason) => (call.end('closed'), reader.cancel(reason)));
  const { status, statusText, ok, url, redirected, type, headers } = response;
  const twin = new response.constructor(body, { headers, status: status <= 599 ? status : 500 });
  return withProperties(twin, { status, statusText, ok, url, redirected, type, headers });
}

/** Fails with the errors that `fetch` itself has. */
async function fromGateway(replyUrl, url, signal, Response) {
  const failure = (message) => (cause) => Promise.reject(signal?.aborted ? signal.reason : new TypeError(message, { cause }));
  const reply = await fetchReply(replyUrl, signal).catch(failure('fetch failed'));
  const chunks = reply.on('error', () => {})[Symbol.asyncIterator]();
  const { statusCode: status, statusMessage: statusText, headers } = reply;
  const hasBody = ![204, 205, 304].includes(status);
  if (!hasBody) reply.resume();
  const body = hasBody ? byteStream(() => chunks.next().catch(failure('terminated')), () => void reply.destroy()) : null;
  const response = new Response(body, { headers, status: status <= 599 ? status : 500 });
  return withProperties(response, { status, statusText, url, type: 'basic' });
}

function patchFetch(fetch, classes) {
  async function exchange(url, input, init) {
    const { Headers, Response } = classes;
    const given = init?.body ?? input.clone?.();
    const isCopyable = init?.body == null || ['Blob', 'File', 'FormData'].includes(given[Symbol.toStringTag]);
    if (!isReadable(given) && !isCopyable) return fetch(input, init);
    const body = bytesOf(isReadable(given) ? given : await (given?.arrayBuffer ? given : new Response(given)).arrayBuffer());
    const { call, isSent, replyUrl } = await begin(url, new Headers(init?.headers ?? input.headers), body);
    if (isSent) {
      const response = copied(await fetch(input, init).catch((error) => (call.fail(error), Promise.reject(error))), call);
      if (!replyUrl) return response;
      await response.arrayBuffer();
    }
    return fromGateway(replyUrl, url, init?.signal ?? input.signal, Response);
  }

  return new Proxy(fetch, {
    apply(_, self, args) {
      const [input, init] = args;
      const url = String(input?.url ?? input);
      const isCopied = mayBeModelCall(init?.method ?? input?.method, url) && URL.canParse(url);
      return isCopied ? exchange(url, input, init) : Reflect.apply(fetch, self, args);
    },
  });
}

patchGlobal('fetch', (fetch) => patchFetch(fetch, globalThis));

/** A request to one of undici's pools or clients names no origin: they keep theirs under a symbol. */
function originOf(dispatcher, options) {
  const key = Object.getOwnPropertySymbols(dispatcher).find((each) => each.description === 'url');
  return String(options?.origin ?? (key && dispatcher[key]?.origin) ?? '').replace(/\/$/, '');
}

onLoad(/[\\/]undici[\\/]index\.js$/, (undici) => {
  const { request, Agent, Dispatcher } = undici;
  if (undici.fetch) undici.fetch = patchFetch(undici.fetch, undici);

  async function exchange(url, options, send) {
    const headers = Array.isArray(options.headers) ? [] : Object.entries(options.headers ?? {});
    const { call, isSent, replyUrl } = await begin(url, headers, bytesOf(options.body));
    if (isSent) {
      const reply = await send().catch((error) => (call.fail(error), Promise.reject(error)));
      call.head(reply.statusCode, Object.entries(reply.headers), 'encoded');
      call.copy(reply.body);
      if (!replyUrl) return reply;
      await reply.body.arrayBuffer();
    }
    const { signal, headersTimeout, bodyTimeout } = options;
    return request(replyUrl, { dispatcher: new Agent(), signal, headersTimeout, bodyTimeout });
  }

  const patchRequest = (send, describe) => new Proxy(send, {
    apply(_, self, args) {
      const [url, options] = describe(self, args);
      const isCopied = typeof args.at(-1) !== 'function' && isReadable(options?.body) && mayBeModelCall(options.method, url);
      return isCopied ? exchange(url, options, () => Reflect.apply(send, self, args)) : Reflect.apply(send, self, args);
    },
  });
  undici.request = patchRequest(request, (_, [url, options]) => [String(url) + (options?.path ?? ''), options]);
  Dispatcher.prototype.request = patchRequest(Dispatcher.prototype.request, (dispatcher, [options]) => [`${originOf(dispatcher, options)}${options?.path}`, options]);
});

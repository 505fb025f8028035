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

/** A response's body can be read once, so the program gets a twin whose body is copied as it is read. */
function copied(response, call) {
  call.head(response.status, response.headers, 'decoded');
  if (!response.body) return (call.end('done'), response);
  const reader = response.body.getReader();
  const body = new ReadableStream({
    async pull(controller) {
      const { done, value } = await reader.read().catch((error) => (call.fail(error), Promise.reject(error)));
      if (done) return (call.end('done'), controller.close());
      call.send('D', value);
      controller.enqueue(value);
    },
    cancel: (reason) => (call.end('closed'), reader.cancel(reason)),
  });
  const kept = ['url', 'redirected', 'type', 'headers'].map((name) => [name, { value: response[name] }]);
  return Object.defineProperties(new response.constructor(body, response), Object.fromEntries(kept));
}

/** Fails with the errors that `fetch` itself has. */
async function fromGateway(replyUrl, url, signal, Response) {
  const failure = (message) => (cause) => Promise.reject(signal?.aborted ? signal.reason : new TypeError(message, { cause }));
  const reply = await fetchReply(replyUrl, signal).catch(failure('fetch failed'));
  const chunks = reply.on('error', () => {})[Symbol.asyncIterator]();
  const body = new ReadableStream({
    async pull(controller) {
      const { done, value } = await chunks.next().catch(failure('terminated'));
      if (done) controller.close();
      else controller.enqueue(new Uint8Array(value));
    },
    cancel: () => void reply.destroy(),
  });
  const response = new Response(body, { status: reply.statusCode, statusText: reply.statusMessage, headers: reply.headers });
  return Object.defineProperty(response, 'url', { value: url });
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
      return mayBeModelCall(init?.method ?? input?.method, url) ? exchange(url, input, init) : Reflect.apply(fetch, self, args);
    },
  });
}

patchGlobal('fetch', (fetch) => patchFetch(fetch, globalThis));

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
  Dispatcher.prototype.request = patchRequest(Dispatcher.prototype.request, (_, [options]) => [`${options?.origin ?? ''}${options?.path}`, options]);
});

// Copies a model call to `webtools debug`: see model_calls/hooks.py there for the frames.
'use strict';
const { caller } = require('../callers.cjs');
const { settings, connect } = require('../gateway.cjs');
const { plainRequest } = require('../requests.cjs');

const MODEL_PATH = new RegExp(settings.model_path);

/** Goes by the path. The debugger looks at the body. */
function mayBeModelCall(method, url) {
  const path = String(url).replace(/[?#].*/s, '');
  return /^post$/i.test(method) && MODEL_PATH.test(path) && !path.includes(settings.token);
}

/** One request, or one WebSocket. If the debugger has gone, its methods do nothing. */
class Call {
  #socket = connect({ role: 'model', caller: caller() }).unref();

  constructor(url, headers, body, { asks = false, isSocket = false } = {}) {
    this.send('Q', JSON.stringify({ url, headers: texts(headers), asks, is_socket: isSocket, time: Date.now() / 1000 }));
    this.send('B', body);
  }

  /** For a call that asks: whether the program's client is to send it, and where it gets its reply instead. */
  answer() {
    return new Promise((resolve) => {
      let text = '';
      this.#socket.ref().on('close', () => resolve({ isSent: true, replyUrl: null }));
      this.#socket.on('data', (more) => {
        if (!(text += more).endsWith('\n')) return;
        const { is_sent: isSent, reply_url: replyUrl } = JSON.parse(text);
        this.#socket.unref();
        if (!isSent) this.#socket.end();
        resolve({ isSent, replyUrl });
      });
    });
  }

  send(kind, data) {
    if (!this.#socket.writable) return;
    const [bytes, head] = [Buffer.from(data), Buffer.alloc(5, kind)];
    head.writeUInt32BE(bytes.length, 1);
    this.#socket.write(Buffer.concat([head, bytes]));
  }

  /** `form` is how the data comes: `decoded`, or `encoded` by Content-Encoding. */
  head(status, headers, form) {
    this.send('H', JSON.stringify({ status, headers: texts(headers), form }));
  }

  end(how, error = '') {
    this.send('E', JSON.stringify({ how, error, time: Date.now() / 1000 }));
    this.#socket.end();
  }

  fail(error) {
    const name = String(error?.cause?.code ?? error?.code ?? '').match(/^\D+$/)?.[0] ?? error?.name ?? '';
    this.end(/timeout/i.test(name) ? 'timeout' : /abort/i.test(name) ? 'closed' : 'error', name);
  }

  /** Copies what a readable stream has got, and the rest as it arrives, without reading from it. */
  copy(stream) {
    const { push, destroy } = stream;
    for (const chunk of stream.readableBuffer ?? []) if (chunk) this.send('D', chunk);
    if (stream._readableState?.ended) return this.end('done');
    stream.push = (chunk, ...rest) => {
      if (chunk !== null) this.send('D', chunk);
      else if (stream.rstCode) this.end('error', 'the server reset the stream');
      else this.end('done');
      return push.call(stream, chunk, ...rest);
    };
    stream.destroy = (error, ...rest) => {
      if (error) this.fail(error);
      this.end('closed');
      return destroy.call(stream, error, ...rest);
    };
  }
}

const texts = (headers) => [...headers].map(([name, value]) => [name, String(value)]);

/** Gets a reply from the gateway, past the program's proxy. */
function fetchReply(url, signal) {
  return new Promise((resolve, reject) => plainRequest(url, { agent: false, signal: signal ?? undefined }, resolve).on('error', reject).end());
}

module.exports = { Call, mayBeModelCall, fetchReply };

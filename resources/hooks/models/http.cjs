// Model calls through `http`, `https` and `http2`.
//
// Their requests go out before the body is known. So while replies are replayed or held, a request goes to a server in
// this process instead, which asks the gateway and then sends it with the program's own options, if at all.
'use strict';
const http = require('node:http');
const http2 = require('node:http2');
const { Duplex } = require('node:stream');
const { buffer } = require('node:stream/consumers');
const { readState } = require('../gateway.cjs');
const { patchRequest, plainRequest } = require('../requests.cjs');
const { Call, mayBeModelCall, fetchReply } = require('./calls.cjs');

const OF_ONE_HOP = /^(:|connection$|keep-alive$|transfer-encoding$)/;

/** One end of a connection within this process, with as much of a socket as `http` needs. */
class LocalSocket extends Duplex {
  peer = this;
  #timer;

  static pair() {
    const ends = [new LocalSocket(), new LocalSocket()];
    [ends[0].peer, ends[1].peer] = [ends[1], ends[0]];
    return ends;
  }

  _read() {}

  _write(chunk, _, done) {
    const copy = Buffer.from(chunk);
    setImmediate(() => (this.peer.#timer?.refresh(), this.peer.push(copy), done()));
  }

  _final(done) {
    setImmediate(() => (this.peer.push(null), done()));
  }

  _destroy(error, done) {
    clearTimeout(this.#timer);
    setImmediate(() => this.peer.readableEnded || this.peer.push(null));
    done(error);
  }

  setTimeout(milliseconds, callback) {
    clearTimeout(this.#timer);
    this.#timer = milliseconds ? setTimeout(() => this.emit('timeout'), milliseconds).unref() : undefined;
    return callback ? this.once('timeout', callback) : this;
  }

  setNoDelay = () => this;
  setKeepAlive = () => this;
  ref = () => this;
  unref = () => this;
}

/** Calls `hear` with all that the program writes to a request, when it ends that. */
function onBody(request, hear) {
  const chunks = [];
  for (const name of ['write', 'end']) {
    request[name] = new Proxy(request[name], {
      apply(method, self, args) {
        const [chunk, encoding] = args;
        if (chunk && typeof chunk !== 'function') chunks.push(Buffer.from(chunk, typeof encoding === 'string' ? encoding : undefined));
        if (name === 'end' && !request.writableEnded) hear(Buffer.concat(chunks.splice(0)));
        return Reflect.apply(method, self, args);
      },
    });
  }
}

/** Has `call` copy the reply. Listening for errors instead would keep them from the program. */
function copyReply(request, getCall) {
  request.emit = new Proxy(request.emit, {
    apply(emit, self, args) {
      const [[name, given], call] = [args, getCall()];
      if (call && name === 'response') {
        const isHttp2 = ':status' in given;
        call.head(isHttp2 ? given[':status'] : given.statusCode, Object.entries(isHttp2 ? given : given.headers), 'encoded');
        call.copy(isHttp2 ? request : given);
      } else if (name === 'error') call?.fail(given);
      return Reflect.apply(emit, self, args);
    },
  });
  // Only the program calls this, and Node then reports a reset as though the server had hung up.
  const giveUp = request instanceof http.ClientRequest ? 'destroy' : 'close';
  request[giveUp] = new Proxy(request[giveUp], { apply: (method, self, args) => (getCall()?.end('closed'), Reflect.apply(method, self, args)) });
}

function copied(request, url, getHeaders) {
  let call;
  onBody(request, (body) => (call = new Call(url, Object.entries(getHeaders()), body)));
  copyReply(request, () => call);
  return request;
}

/** `send` makes the real request, with the headers that it is given. */
async function serve(url, incoming, outgoing, send) {
  const abandoned = new AbortController();
  outgoing.once('close', () => abandoned.abort());
  const body = await buffer(incoming);
  const call = new Call(url, Object.entries(incoming.headers), body, { asks: true });
  const { isSent, replyUrl } = await call.answer();
  let reply;
  if (isSent) {
    const real = send(incoming.headers, abandoned.signal);
    copyReply(real, () => call);
    const head = await new Promise((resolve, reject) => real.on('response', resolve).on('error', reject).end(body));
    reply = ':status' in head ? Object.assign(real, { statusCode: head[':status'], headers: head }) : head;
    if (replyUrl) await buffer(reply);
  }
  if (replyUrl) reply = await fetchReply(replyUrl, abandoned.signal);
  outgoing.writeHead(reply.statusCode, Object.fromEntries(Object.entries(reply.headers).filter(([name]) => !OF_ONE_HOP.test(name))));
  outgoing.flushHeaders();
  // What came before a break is to arrive before it.
  reply.on('error', (error) => outgoing.write('', () => outgoing.destroy(error))).pipe(outgoing);
}

function servedLocally(module, url, send) {
  const [client, socket] = LocalSocket.pair();
  const server = module.createServer((incoming, outgoing) => serve(url, incoming, outgoing, send).catch((error) => outgoing.destroy(error)));
  server.emit('connection', socket);
  return client;
}

patchRequest(({ url, options, callback }, send) => {
  if (!mayBeModelCall(options.method, url)) return send();
  if (!readState().intercepts) {
    const request = send();
    return copied(request, url, () => request.getHeaders());
  }
  const sendReal = (_, signal) => send({ ...options, headers: request.getHeaders(), signal });
  const createConnection = () => servedLocally(http, url, sendReal);
  const defaultPort = url.startsWith('https') ? 443 : 80;
  const request = plainRequest({ ...options, protocol: 'http:', defaultPort, agent: undefined, createConnection }, callback);
  return request;
});

const plainConnect = http2.connect;
http2.connect = new Proxy(plainConnect, {
  apply(connect, self, args) {
    const [session, authority] = [Reflect.apply(connect, self, args), String(args[0]).replace(/\/$/, '')];
    const request = session.request.bind(session);
    session.request = (headers, options) => {
      const url = authority + headers?.[':path'];
      if (!mayBeModelCall(headers?.[':method'], url)) return request(headers, options);
      if (!readState().intercepts) return copied(request(headers, options), url, () => headers);
      // The real session may have failed by then, as it does offline, and a replay does not need it.
      session.on('error', () => {});
      const sendReal = (_, signal) => {
        const real = plainConnect(...args.filter((each) => typeof each !== 'function')).on('error', () => {});
        return real.request(headers, { ...options, signal }).once('close', () => real.close());
      };
      const local = plainConnect(authority, { createConnection: () => servedLocally(http2, url, sendReal) }).on('error', () => {});
      return local.request(headers, options).once('close', () => local.close());
    };
    return session;
  },
});

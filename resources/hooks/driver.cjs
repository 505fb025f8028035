// Stands between a Playwright client and its driver, and tells driver.py of each call that may act.
// The protocol is not public: whatever is not known here passes as it is.
'use strict';
const fs = require('node:fs');
const { PassThrough } = require('node:stream');
const { randomUUID } = require('node:crypto');
const { playwright } = require('./browsers.cjs');
const { FIRST_AGENT, actAs } = require('./callers.cjs');
const { connect, settings } = require('./gateway.cjs');
const { onLoad } = require('./modules.cjs');

const GETS_A_BROWSER = ['launch', 'launchPersistentContext', 'connectOverCDP'];
const OWNERS = ['Frame', 'Page', 'ElementHandle', 'Dialog', 'BrowserContext', 'Browser', 'APIRequestContext'];
const MAKES_A_CONTEXT = ['newContext', 'newContextForReuse', 'launchPersistentContext'];
const SETTINGS = ['baseURL', 'viewport', 'isMobile', 'hasTouch', 'deviceScaleFactor', 'userAgent', 'locale', 'timezoneId', 'colorScheme', 'geolocation', 'offline', 'extraHTTPHeaders'];
const UNSENT = ['buffer', 'arg', 'cookies', 'postData', 'jsonData', 'formData', 'multipartData', 'html', 'content'];
const FIRST_OWN_ID = 2_000_000_000;

/** Questions to the gateway. Once it has gone, the program is about to be ended. */
class Gateway {
  #socket = connect({ role: 'driver' }).setEncoding('utf8').unref();
  #waiting = new Map();
  #count = 0;
  gone = new Promise((resolve) => this.#socket.once('close', resolve));

  constructor() {
    let text = '';
    this.#socket.on('data', (more) => {
      const messages = (text + more).split('\0');
      text = messages.pop() ?? '';
      for (const answer of messages.map((message) => JSON.parse(message))) {
        this.#waiting.get(answer.id)(answer);
        this.#waiting.delete(answer.id);
      }
      if (!this.#waiting.size) this.#socket.unref();
    });
  }

  tell(message) {
    const plain = (key, value) => (UNSENT.includes(key) ? undefined : typeof value === 'string' ? Buffer.from(value).toString() : value);
    this.#socket.write(`${JSON.stringify(message, plain)}\0`);
  }

  ask(question) {
    const id = ++this.#count;
    this.#socket.ref();
    this.tell({ id, ...question });
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }
}

let gateway;
const tell = (message) => (gateway ??= new Gateway()).tell(message);
const ask = (question) => (gateway ??= new Gateway()).ask(question);

class Tap {
  #objects = new Map();
  #onReply = new Map();
  #ownId = FIRST_OWN_ID;
  #launches = Promise.resolve();
  /** The context of each call that is under way, or the browser if the call makes a context. */
  #underWay = new Map();
  #latestAgent = FIRST_AGENT;

  /** Each is given a message and, if that is unchanged, the bytes that it came in. */
  constructor(toDriver, toClient) {
    this.toDriver = toDriver;
    this.toClient = toClient;
  }

  fromDriver(message, bytes) {
    const { id, guid, method, params } = message;
    const object = this.#objects.get(guid);
    if (method === '__create__') {
      const { url, page, mainFrame } = params.initializer ?? {};
      this.#objects.set(params.guid, { guid: params.guid, type: params.type, parent: page?.guid ?? guid, url, mainFrame: mainFrame?.guid });
    } else if (method === '__adopt__' && this.#objects.has(params.guid)) this.#objects.get(params.guid).parent = guid;
    else if (method === '__dispose__' || (method === 'close' && object?.type === 'Page')) this.#forget(guid);
    else if (method === 'navigated' && object && !params.error) object.url = params.url;
    const hear = this.#onReply.get(id);
    this.#onReply.delete(id);
    this.#underWay.delete(id);
    if (hear) hear(message, bytes);
    else this.toClient(message, bytes);
  }

  fromClient(message, bytes) {
    const { guid, method, params } = message;
    const context = this.#above(guid, ({ type }) => type === 'BrowserContext');
    if (context && params?.httpCredentials) context.logins = [params.httpCredentials].flat();
    message = this.#withCaller(message, context);
    if (GETS_A_BROWSER.includes(method)) {
      this.#launches = this.#launches.then(() => this.#launch(message));
    } else if (!OWNERS.includes(this.#objects.get(guid)?.type) || !this.#above(guid, ({ browser }) => browser)) {
      this.toDriver(message, bytes);
    } else if (MAKES_A_CONTEXT.includes(method)) {
      this.#send(message).then((reply) => (this.#noteContext(message, reply), this.toClient(reply)));
    } else if (settings.methods.includes(method)) {
      this.#act(message);
    } else if (params?.selector || method === 'expect') {
      this.#read(message, bytes);
    } else this.toDriver(message, bytes);
  }

  /** The client has left without closing its browser, as at the end of a `with`. The last step still needs its page. */
  async leave() {
    if (gateway) await Promise.race([ask({}), gateway.gone]);
  }

  /** Python says who calls. For another client, a context is another agent's if it begins while others are busy. */
  #withCaller(message, context) {
    const { id, guid, method } = message;
    if (message.caller || !(context || MAKES_A_CONTEXT.includes(method))) return message;
    const isBusy = [...this.#underWay.values()].some((other) => !context || other !== context);
    this.#underWay.set(id, context);
    if (!context) return { ...message, isApart: isBusy };
    context.isApart ||= isBusy;
    if (context.guid !== guid) this.#latestAgent = context.agent ??= context.isApart ? context.guid : this.#latestAgent;
    return { ...message, caller: actAs(context.agent ?? (context.isApart ? context.guid : this.#latestAgent)) };
  }

  /** One at a time, to know which connection is whose. */
  async #launch(message) {
    const name = randomUUID();
    Object.assign(playwright, { awaits: name, gotOne: false });
    const reply = await this.#send(message);
    playwright.awaits = null;
    for (const made of playwright.gotOne ? Object.values(reply.result ?? {}) : []) {
      Object.assign(this.#objects.get(made?.guid) ?? {}, { browser: name });
    }
    if (MAKES_A_CONTEXT.includes(message.method)) this.#noteContext(message, reply);
    this.toClient(reply);
  }

  #noteContext({ params, caller, isApart }, reply) {
    const context = this.#objects.get(reply.result?.context?.guid);
    if (!context) return;
    const options = { viewport: params.noDefaultViewport ? null : { width: 1280, height: 720 } };
    for (const name of SETTINGS) if (params[name] !== undefined) options[name] = params[name];
    options.storageState = Boolean(params.storageState?.cookies?.length || params.storageState?.origins?.length);
    Object.assign(context, { options, isApart, logins: [params.httpCredentials ?? []].flat() });
    if (caller) tell({ opened: { context: context.guid, caller } });
  }

  async #act(message) {
    const call = await this.#describe(message);
    const { decision, url, message: why } = await ask({ call });
    if (decision === 'skip') return this.toClient({ id: message.id, result: message.method === 'selectOption' ? { values: [] } : {} });
    if (decision === 'fail') return this.toClient({ id: message.id, error: { error: { name: 'Error', message: why, stack: why } } });
    const reply = await this.#send(url ? { ...message, params: { ...message.params, url } } : message);
    tell({ call, error: reply.error?.error?.message ?? null, log: reply.log ?? [] });
    this.toClient(reply);
  }

  /** An assertion is a step, and any other read only if it fails. */
  #read(message, bytes) {
    const began = Date.now();
    this.#onReply.set(message.id, async (reply, replyBytes) => {
      const isUnmet = message.method === 'expect' && reply.result?.matches === Boolean(message.params.isNot);
      if (reply.error || message.method === 'expect') {
        const error = reply.error?.error?.message ?? (isUnmet ? (reply.result.errorMessage ?? 'Expect failed') : null);
        const call = { ...(await this.#describe(message)), seconds: (Date.now() - began) / 1000 };
        await ask({ call, error, log: reply.log ?? reply.result?.log ?? [] });
      }
      this.toClient(reply, replyBytes);
    });
    this.toDriver(message, bytes);
  }

  async #describe({ id, guid, method, params = {}, metadata, caller = [] }) {
    const idOf = (object) => object?.guid ?? '';
    const [page, frame, context] = ['Page', 'Frame', 'BrowserContext'].map((wanted) => this.#above(guid, ({ type }) => type === wanted));
    const { type } = this.#objects.get(guid) ?? {};
    const isClosing = method === 'close' && !page;
    const written = params.selector ?? (method === 'dragAndDrop' ? params.source : null);
    const found = written ? await this.#resolveRef(guid, written) : type === 'ElementHandle' ? await this.#placeOf(guid) : {};
    if (method === 'dragAndDrop') params = { ...params, target: (await this.#resolveRef(guid, params.target)).selector ?? params.target };
    return {
      id, type, method, caller, params,
      page: idOf(page),
      context: idOf(context),
      options: context?.options ?? {},
      logins: (!isClosing && context?.logins?.splice(0)) || [],
      location: metadata?.location ?? {},
      is_python: process.env.PW_LANG_NAME === 'python',
      browser: this.#above(guid, ({ browser }) => browser)?.browser ?? '',
      tab: page && context ? await (page.tab ??= this.#tabOf(page, context)) : {},
      frame_url: found.frame_url ?? (frame && frame !== this.#objects.get(page?.mainFrame) ? frame.url : null),
      selector: found.selector ?? written ?? '',
      written_selector: written ?? found.selector ?? '',
    };
  }

  /** The page's DevTools ids, by which the debugger knows it. */
  async #tabOf(page, context) {
    const call = async (guid, method, params) => (await this.#send({ id: this.#ownId++, guid, method, params, metadata: { internal: true } })).result;
    const session = (await call(context.guid, 'newCDPSession', { page: { guid: page.guid } }))?.session?.guid;
    const { targetId, browserContextId } = (session && (await call(session, 'send', { method: 'Target.getTargetInfo' }))?.result?.targetInfo) ?? {};
    if (session) call(session, 'detach', {});
    return { targetId, browserContextId };
  }

  /** Only the program's own driver knows what `aria-ref=e5` stands for. */
  async #resolveRef(guid, selector) {
    if (!/(^|>>)\s*aria-ref=/.test(selector)) return {};
    const send = (guid, method, params) => this.#send({ id: this.#ownId++, guid, method, params, metadata: { internal: true } });
    const element = (await send(guid, 'querySelector', { selector, strict: true })).result?.element?.guid;
    if (!element) return {};
    const place = await this.#placeOf(element);
    send(element, 'dispose', {});
    return place;
  }

  async #placeOf(guid) {
    const expression = fs.readFileSync(`${__dirname}/element.js`, 'utf8').replace(/^\/\/.*\n/, '');
    const params = { expression, isFunction: true, arg: { value: { v: 'undefined' }, handles: [] } };
    const reply = await this.#send({ id: this.#ownId++, guid, method: 'evaluateExpression', params, metadata: { internal: true } });
    return JSON.parse(reply.result?.value.s || '{}');
  }

  #above(guid, test) {
    const object = this.#objects.get(guid);
    return object && (test(object) ? object : this.#above(object.parent, test));
  }

  #forget(guid) {
    const { type } = this.#objects.get(guid) ?? {};
    this.#objects.delete(guid);
    if (type === 'BrowserContext' && gateway) tell({ closed: guid });
    if (!['Browser', 'BrowserContext', 'Page'].includes(type)) return;
    for (const [child, { parent }] of this.#objects) if (parent === guid) this.#forget(child);
  }

  #send(message) {
    return new Promise((resolve) => (this.#onReply.set(message.id, resolve), this.toDriver(message)));
  }
}

/** Gives `hear` each message of a stream in which its length, in four bytes, comes before it. */
function unframing(hear) {
  let [chunks, size] = [/** @type {Buffer[]} */ ([]), 0];
  return (chunk) => {
    chunks.push(chunk);
    size += chunk.length;
    while (size >= 4) {
      if (chunks[0].length < 4) chunks = [Buffer.concat(chunks)];
      const end = 4 + chunks[0].readUInt32LE(0);
      if (size < end) return;
      const data = chunks.length > 1 ? Buffer.concat(chunks) : chunks[0];
      [chunks, size] = [end < size ? [data.subarray(end)] : [], size - end];
      hear(JSON.parse(data.toString('utf8', 4, end)), data.subarray(0, end));
    }
  };
}

function framed(message) {
  const body = Buffer.from(JSON.stringify(message));
  const length = Buffer.alloc(4);
  length.writeUInt32LE(body.length);
  return Buffer.concat([length, body]);
}

/** A client in Python, .NET or Java talks to this process through its standard input and output. */
function tapStandardStreams() {
  const { stdin, stdout } = process;
  const [input, write] = [new PassThrough(), stdout.write.bind(stdout)];
  const tap = new Tap((message, bytes) => input.writable && input.write(bytes ?? framed(message)), (message, bytes) => write(bytes ?? framed(message)));
  const fromDriver = unframing((message, bytes) => tap.fromDriver(message, bytes));
  stdin.on('data', unframing((message, bytes) => tap.fromClient(message, bytes))).on('close', () => tap.leave().then(() => input.end()));
  Object.defineProperty(process, 'stdin', { value: input });
  stdout.write = (chunk) => (fromDriver(Buffer.from(chunk)), true);
}

/** A client in Node has its driver in the same process. */
function tapConnection(connection) {
  const tap = new Tap(connection.onmessage, connection.dispatch.bind(connection));
  connection.onmessage = (message) => tap.fromClient(message);
  connection.dispatch = (message) => tap.fromDriver(message);
}

if (process.argv[2] === 'run-driver') tapStandardStreams();
else {
  const tapped = new WeakSet();
  onLoad(/(playwright|patchright)-core[\\/]index\.js$/, ({ _connection: connection }) => {
    if (connection && !tapped.has(connection)) tapConnection((tapped.add(connection), connection));
  });
}

module.exports = { tell };

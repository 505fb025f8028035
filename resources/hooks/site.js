// Runs first in each document of a program: see browser/site/ for the other half.
// While recording, it gives Math.random a fresh seed and reports it. Offline, it puts the recorded start back.
(binding, offline) => {
  const report = globalThis[binding];
  if (!report || !/^(https?|blob):/.test(location.protocol)) return void delete globalThis[binding];
  delete globalThis[binding];
  const send = (message) => report(JSON.stringify(message));
  const storage = (() => {
    try {
      return globalThis.localStorage;
    } catch {} // a sandboxed frame has none
  })();

  const bare = (url) => url.replace(/#.*/s, '').replace(/^(https?:\/\/(?:localhost|127\.0\.0\.1)):\d+/, '$1');
  const path = (url) => bare(url).replace(/\?.*/s, '');
  const at = offline ? [bare, path].map((key) => offline.starts.findIndex(({ url }) => key(url) === key(location.href))).find((each) => each >= 0) : undefined;
  const start = offline?.starts[at];

  const seed = start?.seed ?? crypto.getRandomValues(new Uint32Array(1))[0];
  const next = (stream) => {
    let mixed = (stream.state = (stream.state + 0x9e3779b9) >>> 0);
    mixed = Math.imul(mixed ^ (mixed >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return (mixed ^ (mixed >>> 16)) >>> 0;
  };
  // Timers and loads never come in the same order twice, so each calling place has a stream of its own.
  // A stack is slow to take, so a page that draws numbers in bulk goes on with one stream.
  const [streams, shared, NativeError] = [new Map(), { state: seed }, Error];
  let stacksLeft = 2000;
  function random() {
    let stream = shared;
    if (stacksLeft-- > 0) {
      const place = `${String(new NativeError().stack).match(/:\d+:\d+(?=\)?$)/gm)?.slice(1, 3)}`;
      if (!streams.has(place)) streams.set(place, { state: [...place].reduce((state, letter) => next({ state: state ^ letter.charCodeAt(0) }), seed) });
      stream = streams.get(place);
    }
    return (next(stream) * 2 ** 21 + (next(stream) >>> 11)) / 2 ** 53;
  }
  Math.random = new Proxy(Math.random, { apply: random });
  if (!offline) return send({ url: location.href, time: Date.now(), seed, storage: storage ? { ...storage } : null });

  if (start) send({ started: start.number });
  for (const [name, value] of Object.entries(start?.storage ?? {})) if (storage?.getItem(name) === null) storage.setItem(name, value);

  const trueNow = Date.now;
  const shift = start ? start.time - trueNow() : offline.shift;
  const now = () => trueNow() + shift;
  Date.now = new Proxy(trueNow, { apply: now });
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (Type, args, newTarget) => Reflect.construct(Type, args.length ? args : [now()], newTarget),
    apply: (Type) => String(new Type(now())),
  });

  const sockets = [];
  const STATES = { CONNECTING: 0, OPEN: 1, CLOSING: 2, CLOSED: 3 };
  const toBase64 = (buffer) => btoa(Array.from(new Uint8Array(buffer), (byte) => String.fromCharCode(byte)).join(''));
  /** DevTools cannot answer a WebSocket, so the page gets one that is answered through the binding. */
  class WebSocket extends EventTarget {
    readyState = STATES.CONNECTING;
    binaryType = 'blob';
    protocol = '';
    extensions = '';
    bufferedAmount = 0;
    #number = sockets.push(this) - 1;
    #sending = Promise.resolve();

    constructor(url) {
      super();
      this.url = new URL(url, location.href).href.replace(/^http/, 'ws');
      for (const type of ['open', 'message', 'error', 'close']) this.addEventListener(type, (event) => this[`on${type}`]?.(event));
      send({ socket: this.#number, opens: this.url });
    }

    send(data) {
      if (this.readyState === STATES.CONNECTING) throw new DOMException('Still in CONNECTING state.', 'InvalidStateError');
      const bytes = typeof data === 'string' ? null : new Blob([data]).arrayBuffer();
      this.#sending = this.#sending.then(async () => send({ socket: this.#number, text: bytes ? toBase64(await bytes) : data, is_binary: Boolean(bytes) }));
    }

    close(code = 1005) {
      if (this.readyState > STATES.OPEN) return;
      this.readyState = STATES.CLOSING;
      setTimeout(() => deliver(this.#number, 'close', { code, wasClean: true }));
    }
  }
  function deliver(number, type, facts) {
    const socket = sockets[number];
    if (socket.readyState > STATES.OPEN + (type === 'close')) return false;
    if (type === 'open') Object.assign(socket, { readyState: STATES.OPEN, protocol: facts.protocol });
    if (type === 'close') socket.readyState = STATES.CLOSED;
    let data = facts.text;
    if (facts.is_binary) {
      const bytes = Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0));
      data = socket.binaryType === 'blob' ? new Blob([bytes]) : bytes.buffer;
    }
    socket.dispatchEvent(type === 'message' ? new MessageEvent(type, { data }) : type === 'close' ? new CloseEvent(type, facts) : new Event(type));
    return true;
  }
  Object.assign(WebSocket.prototype, STATES);
  globalThis.WebSocket = Object.assign(WebSocket, STATES, { [Symbol.for(binding)]: deliver });
}

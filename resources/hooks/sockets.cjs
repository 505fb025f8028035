// WebSockets: one to a browser goes through the gateway, and one to a model is copied or replayed.
'use strict';
const { browserDetour } = require('./browsers.cjs');
const { settings, readState } = require('./gateway.cjs');
const { Call } = require('./models/calls.cjs');
const { onLoad, patchGlobal } = require('./modules.cjs');
const { patchRequest, plainRequest } = require('./requests.cjs');

const MODEL_PATH = new RegExp(settings.model_socket_path);
const isModels = (url) => URL.canParse(url) && MODEL_PATH.test(new URL(url).pathname) && !url.startsWith(settings.url);

/** The address to use in place of a WebSocket's, or null. */
function detour(url, userAgent = '') {
  if (url.startsWith(settings.url)) return null;
  if (!isModels(url)) return browserDetour(url, userAgent);
  return readState().replays ? `${settings.url}/sockets?${new URLSearchParams({ path: new URL(url).pathname })}` : null;
}

patchRequest(({ url, options, callback }, send) => {
  const header = (name) => Object.entries(options.headers ?? {}).find(([key]) => key.toLowerCase() === name)?.[1];
  const other = /^websocket$/i.test(header('upgrade')) && detour(url.replace('http', 'ws'), header('user-agent'));
  return other ? plainRequest(other.replace('ws', 'http'), { headers: options.headers, timeout: options.timeout, agent: false }, callback) : send();
});

const calls = new WeakMap();

/** The call that copies a socket's messages, or null if it does not lead to a model. */
function callOf(socket) {
  if (!calls.has(socket)) calls.set(socket, isModels(socket.url ?? '') && !readState().replays ? new Call(socket.url, [], '', { isSocket: true }) : null);
  return calls.get(socket);
}

function copySent(prototype) {
  prototype.send = new Proxy(prototype.send, {
    apply(send, socket, args) {
      if (typeof args[0] === 'string' || Buffer.isBuffer(args[0])) callOf(socket)?.send('S', args[0]);
      return Reflect.apply(send, socket, args);
    },
  });
}

onLoad(/[\\/]ws[\\/]lib[\\/]websocket\.js$/, ({ prototype }) => {
  const { emit } = prototype;
  copySent(prototype);
  prototype.emit = function (name, ...given) {
    if (name === 'message' && !given[1]) callOf(this)?.send('R', given[0]);
    if (name === 'close') callOf(this)?.end('closed');
    return emit.call(this, name, ...given);
  };
});

patchGlobal('WebSocket', (WebSocket) => {
  copySent(WebSocket.prototype);
  return new Proxy(WebSocket, {
    construct(Type, [url, ...rest], newTarget) {
      const socket = Reflect.construct(Type, [detour(String(url)) ?? url, ...rest], newTarget);
      const call = callOf(socket);
      if (call) socket.addEventListener('message', ({ data }) => typeof data === 'string' && call.send('R', data));
      if (call) socket.addEventListener('close', () => call.end('closed'));
      return socket;
    },
  });
});

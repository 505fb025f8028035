// Leads every DevTools connection through the gateway: a pipe to a browser that is launched, or a WebSocket.
'use strict';
const childProcess = require('node:child_process');
const http = require('node:http');
const https = require('node:https');
const { randomUUID } = require('node:crypto');
const { connect, settings } = require('./gateway.cjs');

/** While Playwright is getting a browser, this has the name that the connection is to get. */
const playwright = { awaits: /** @type {string | null} */ (null), gotOne: false };

function claim() {
  const name = playwright.gotOne ? null : playwright.awaits;
  playwright.gotOne ||= name !== null;
  return name;
}

const ChildProcess = /** @type {any} */ (childProcess.ChildProcess);
ChildProcess.prototype.spawn = new Proxy(ChildProcess.prototype.spawn, {
  apply(spawn, child, [options]) {
    const result = Reflect.apply(spawn, child, [options]);
    const [, , , toBrowser, fromBrowser] = child.stdio ?? [];
    if (toBrowser && fromBrowser && options.args.includes('--remote-debugging-pipe')) {
      const claimed = claim();
      const name = claimed ?? randomUUID();
      const browser = connect({ role: 'browser', name });
      fromBrowser.on('error', () => browser.destroy()).pipe(browser);
      browser.on('close', () => (toBrowser.destroy(), fromBrowser.destroy())).pipe(toBrowser.on('error', () => {}));
      child.stdio[3] = child.stdio[4] = connect({ role: 'program', name, is_tapped: !claimed });
    }
    return result;
  },
});

/** The address to use in place of a WebSocket's, if that leads to a browser. */
function detour(url, userAgent = '') {
  if (url.startsWith(settings.url)) return null;
  const name = claim();
  if (!name && !url.includes('/devtools/browser') && !userAgent.startsWith('Puppeteer')) return null;
  return `${settings.url}/devtools?${new URLSearchParams({ to: url, ...(name ? { name } : {}) })}`;
}

const plainRequest = http.request;
for (const [module, scheme] of /** @type {[any, string][]} */ ([[http, 'ws'], [https, 'wss']])) {
  module.request = new Proxy(module.request, {
    apply(request, self, args) {
      const [options, ...rest] = args;
      const { host, port, path, headers } = options ?? {};
      const url = headers?.Upgrade === 'websocket' && `${scheme}://${host.includes(':') ? `[${host}]` : host}:${port}${path}`;
      const other = url && detour(url, headers['User-Agent']);
      return other ? plainRequest(other.replace('ws', 'http'), { headers, timeout: options.timeout, agent: false }, ...rest) : Reflect.apply(request, self, args);
    },
  });
}

// Reading the global would load its implementation into every process, so that is put off.
const webSocket = Object.getOwnPropertyDescriptor(globalThis, 'WebSocket');
if (webSocket?.configurable) {
  const keep = (value) => (Object.defineProperty(globalThis, 'WebSocket', { value, writable: true, configurable: true }), value);
  const construct = (Type, [url, ...rest], newTarget) => Reflect.construct(Type, [detour(String(url)) ?? url, ...rest], newTarget);
  const get = () => keep(new Proxy(webSocket.value ?? webSocket.get?.call(globalThis), { construct }));
  Object.defineProperty(globalThis, 'WebSocket', { get, set: keep, configurable: true });
}

module.exports = { playwright };

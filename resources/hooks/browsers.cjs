// Leads every DevTools connection through the gateway: a pipe to a browser that is launched, or a WebSocket.
'use strict';
const childProcess = require('node:child_process');
const { randomUUID } = require('node:crypto');
const { FIRST_AGENT, caller } = require('./callers.cjs');
const { connect, settings } = require('./gateway.cjs');

/** While Playwright is getting a browser, this has the name that the connection is to get. */
const playwright = { awaits: /** @type {string | null} */ (null), gotOne: false };

function claim() {
  const name = playwright.gotOne ? null : playwright.awaits;
  playwright.gotOne ||= name !== null;
  return name;
}

/** Each browser after the first may be another agent's. */
let firstBrowser;
const callerOf = (browser) => caller((firstBrowser ??= browser) === browser ? FIRST_AGENT : browser);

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
      child.stdio[3] = child.stdio[4] = connect({ role: 'program', name, is_tapped: !claimed, caller: claimed ? [] : callerOf(name) });
    }
    return result;
  },
});

/** The address to use in place of a WebSocket's, if that leads to a browser. */
function browserDetour(url, userAgent = '') {
  const name = claim();
  if (!name && !/\/devtools\/(browser|page)/.test(url) && !userAgent.startsWith('Puppeteer')) return null;
  const whose = name ? [['name', name]] : callerOf(new URL(url).host).map((each) => ['caller', each]);
  return `${settings.url}/devtools?${new URLSearchParams([['to', url], ...whose])}`;
}

module.exports = { playwright, browserDetour };

// Keeps the hooks in a child that is given its own environment, as an MCP server is.
'use strict';
const childProcess = require('node:child_process');
const { settings } = require('./gateway.cjs');

const tap = process.env.WEBTOOLS_TAP;

/** Takes and returns `NAME=value` pairs. */
function withHooks(pairs) {
  const variables = new Map([['WEBTOOLS_TAP', tap], ...pairs.map((pair) => pair.split(/=(.*)/s, 2))]);
  for (const [name, [loader, separator]] of Object.entries(settings.loaders)) {
    const own = variables.get(name) ?? '';
    if (!own.includes(loader)) variables.set(name, [loader, own].filter(Boolean).join(separator));
  }
  return [...variables].map((pair) => pair.join('='));
}

const ChildProcess = /** @type {any} */ (childProcess.ChildProcess);
ChildProcess.prototype.spawn = new Proxy(ChildProcess.prototype.spawn, {
  apply: (spawn, child, [options]) => Reflect.apply(spawn, child, [{ ...options, envPairs: withHooks(options.envPairs ?? []) }]),
});

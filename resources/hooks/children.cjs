// Keeps the hooks in a child that is given its own environment, as an MCP server is.
'use strict';
const childProcess = require('node:child_process');
const { caller } = require('./callers.cjs');
const { settings } = require('./gateway.cjs');

/** Takes and returns `NAME=value` pairs. */
function withHooks(pairs) {
  const variables = new Map(pairs.map((pair) => pair.split(/=(.*)/s, 2)));
  const isAnotherDebuggers = variables.get('WEBTOOLS_TAP')?.includes(settings.token) === false;
  if (!isAnotherDebuggers) variables.set('WEBTOOLS_TAP', JSON.stringify({ ...settings, caller: caller() }));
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

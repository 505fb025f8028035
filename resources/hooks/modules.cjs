// Patches a package's file when the program loads it.
'use strict';
const Module = /** @type {any} */ (require('node:module'));

const patches = [];

Module.prototype.load = new Proxy(Module.prototype.load, {
  apply(load, module, args) {
    const result = Reflect.apply(load, module, args);
    for (const [file, patch] of patches) if (file.test(args[0])) patch(module.exports);
    return result;
  },
});

const onLoad = (file, patch) => void patches.push([file, patch]);

/** Reading some globals loads their implementation, which is put off until the program reads them. */
function patchGlobal(name, patch) {
  const own = Object.getOwnPropertyDescriptor(globalThis, name);
  if (!own?.configurable) return;
  const { enumerable } = own;
  const keep = (value) => (Object.defineProperty(globalThis, name, { value, enumerable, writable: true, configurable: true }), value);
  const get = () => keep(patch(own.value ?? own.get?.call(globalThis)));
  Object.defineProperty(globalThis, name, { get, set: keep, enumerable, configurable: true });
}

module.exports = { onLoad, patchGlobal };

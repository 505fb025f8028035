// A timeout that a pause has run into begins again, so that the pause trips none. See clock.py.
'use strict';
const fs = require('node:fs');
const { settings } = require('./gateway.cjs');

const SHORTEST_TIMEOUT_MS = 1000; // what is shorter is a wait, or a poll

function wasHeldSince(time) {
  try {
    return fs.readFileSync(settings.clock).readDoubleLE(16) * 1000 > time;
  } catch {
    return false; // the debugger has gone
  }
}

for (const name of ['setTimeout', 'setInterval']) {
  globalThis[name] = new Proxy(globalThis[name], {
    apply(schedule, self, [callback, delay, ...rest]) {
      if (typeof callback !== 'function' || !(delay >= SHORTEST_TIMEOUT_MS)) return schedule(callback, delay, ...rest);
      const timer = schedule(function (...given) {
        if (!wasHeldSince(Date.now() - delay)) return callback.apply(this, given);
        if (name === 'setTimeout') timer.refresh();
      }, delay, ...rest);
      return timer;
    },
  });
}

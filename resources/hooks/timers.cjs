// A timeout that a pause has run into begins again, so that the pause trips none. See hook_state.py.
'use strict';
const { readState } = require('./gateway.cjs');

const SHORTEST_TIMEOUT_MS = 1000; // what is shorter is a wait, or a poll

for (const name of ['setTimeout', 'setInterval']) {
  globalThis[name] = new Proxy(globalThis[name], {
    apply(schedule, self, [callback, delay, ...rest]) {
      if (typeof callback !== 'function' || !(delay >= SHORTEST_TIMEOUT_MS)) return schedule(callback, delay, ...rest);
      const timer = schedule(function (...given) {
        if (readState().heldUntil <= Date.now() - delay) return callback.apply(this, given);
        if (name === 'setTimeout') timer.refresh();
      }, delay, ...rest);
      return timer;
    },
  });
}

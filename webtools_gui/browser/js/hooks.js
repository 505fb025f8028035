// The only code of ours in the page's own world. It notes what no other world can see:
// what scripts did to elements, and what work is pending and who started it. It adds no global and no node,
// and answers the isolated world through events on `performance`, which `document.open()` does not clear.
(() => {
  'use strict';
  const LONGEST_TIMER_MS = 1000; // longer ones hide toasts and end sessions; they do not draw results
  const REPEAT_WINDOW_MS = 600; // enough for a scripted animation; what repeats for longer is a loop
  const REPLY_WINDOW_MS = 1000; // a socket, a worker or a stream may never answer
  const MOST_EVENT_TYPES = 6; // what listens for more is a framework's root, and no control
  const POINTER_EVENTS = ['click', 'dblclick', 'mousedown', 'mouseup', 'pointerdown', 'pointerup', 'mouseenter', 'mouseover', 'contextmenu'];
  const DROP_EVENTS = ['drop', 'dragover'];
  const NOTED_EVENTS = [...POINTER_EVENTS, ...DROP_EVENTS];

  // Pages replace built-ins, so everything used later is taken now.
  const { apply, defineProperty, getOwnPropertyDescriptor } = Reflect;
  const { CustomEvent, Element, Event, MessagePort, Promise, Proxy, Set, WeakMap, WeakRef, WebSocket, EventSource } = window;
  const bind = (method) => (self, ...args) => apply(method, self, args);
  const methods = (type, ...names) => ({ __proto__: null, ...Object.fromEntries(names.map((name) => [name, bind(type.prototype[name])])) });
  const set = methods(Set, 'add', 'delete', 'forEach', 'clear');
  const weak = methods(WeakMap, 'get', 'set');
  const { addEventListener: listen, dispatchEvent: dispatch } = methods(EventTarget, 'addEventListener', 'dispatchEvent');
  const { then } = methods(Promise, 'then');
  const { deref } = methods(WeakRef, 'deref');
  const { toString: sourceOf } = methods(Function, 'toString');
  const { postMessage: post } = methods(MessagePort, 'postMessage');
  const currentEvent = bind(getOwnPropertyDescriptor(window, 'event')?.get);
  const channel = performance;
  const now = performance.now.bind(performance);
  const later = setTimeout.bind(window);

  // A proxy keeps the name, the length and the "[native code]" of what it wraps.
  const wrap = (owner, name, around) => {
    if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply: around });
  };

  // ---- The console. Its messages share one pipe with our commands, which a flood would hold up for good.

  const MESSAGE_BURST = 1000;
  const MESSAGES_PER_MS = 0.05;
  const REPORT_MS = 250;
  const debug = console.debug.bind(console);
  // Errors have an allowance of their own, so that no amount of chatter costs one.
  const [chatter, errors] = [0, 0].map(() => ({ allowance: MESSAGE_BURST, last: now() }));
  let leftOut = 0;
  const reportLeftOut = () => {
    if (leftOut) debug(`WebTools left out ${leftOut} messages of this page, which floods the console`); // see activity.py
    leftOut = 0;
  };
  for (const question of ['idle?', 'same?', 'announce']) listen(channel, `webtools:${question}`, reportLeftOut);
  listen(window, 'pagehide', reportLeftOut);
  for (const name of ['log', 'info', 'debug', 'warn', 'error', 'trace', 'dir', 'dirxml', 'table', 'count', 'assert', 'group', 'groupCollapsed', 'groupEnd']) {
    wrap(console, name, (native, self, args) => {
      if (name === 'assert' && args[0]) return;
      const kind = name === 'error' || name === 'assert' ? errors : chatter;
      const earlier = kind.last;
      kind.allowance += ((kind.last = now()) - earlier) * MESSAGES_PER_MS;
      if (kind.allowance > MESSAGE_BURST) kind.allowance = MESSAGE_BURST;
      if (kind.allowance >= 1) {
        kind.allowance -= 1;
        apply(native, self, args);
      } else if (leftOut++ === 0) later(reportLeftOut, REPORT_MS);
    });
  }

  // ---- Pending work. Each job descends from the job in whose callback it was started.

  let operation = 0; // 0 while the page loads
  let running = null;
  let lastPoster = null;
  const pending = new Set();
  const BACKGROUND = { operation: -1 };

  // A job stays the running one through its promise callbacks, that is, until the next task.
  const taskEnd = new MessageChannel();
  taskEnd.port1.onmessage = () => (running = null);
  const enter = (job) => {
    if (!running) post(taskEnd.port2, 0);
    running = job;
  };

  const cause = () => {
    const event = currentEvent(window);
    if (event?.type === 'message') {
      const source = event.target;
      if (source instanceof MessagePort) return lastPoster; // how frameworks schedule a render
      if (source instanceof WebSocket || source instanceof EventSource) return running ?? BACKGROUND;
    }
    return event?.isTrusted && event.view ? null : running; // input is the operation's own
  };

  const start = (key, patience = Infinity, parent = cause()) => {
    if (parent && parent.operation !== operation) return BACKGROUND;
    let earlier = parent;
    while (earlier && earlier.key !== key) earlier = earlier.parent;
    const time = now();
    const job = { operation, key, parent, since: earlier?.since ?? time, turn: (earlier?.turn ?? 0) + 1, until: time + patience };
    if (job.turn > 2 && (operation === 0 || time - job.since > REPEAT_WINDOW_MS)) return BACKGROUND;
    set.add(pending, job);
    return job;
  };

  const finish = (job) => {
    set.delete(pending, job);
    enter(job);
  };

  const hookTimer = (schedule, cancel, repeats) => {
    const jobs = { __proto__: null };
    wrap(window, schedule, (native, self, args) => {
      const callback = args[0];
      if (typeof callback !== 'function') return apply(native, self, args);
      const delay = +args[1] || 0;
      const key = `${delay} ${sourceOf(callback)}`;
      const isShort = delay <= (repeats ? REPEAT_WINDOW_MS / 4 : LONGEST_TIMER_MS);
      // The patience covers a frame that is not drawn, whose animation callbacks never run.
      const next = (parent) => (isShort ? start(key, delay + REPEAT_WINDOW_MS / 2, parent) : BACKGROUND);
      args[0] = function (...given) {
        const job = jobs[id] ?? BACKGROUND;
        finish(job);
        if (repeats) jobs[id] = next(job);
        else delete jobs[id];
        return apply(callback, this, given);
      };
      const id = apply(native, self, args);
      jobs[id] = next(cause());
      return id;
    });
    for (const name of cancel) {
      wrap(window, name, (native, self, args) => {
        set.delete(pending, jobs[args[0]]);
        delete jobs[args[0]];
        return apply(native, self, args);
      });
    }
  };
  hookTimer('setTimeout', ['clearTimeout', 'clearInterval'], false);
  hookTimer('setInterval', ['clearTimeout', 'clearInterval'], true);
  hookTimer('requestAnimationFrame', ['cancelAnimationFrame'], false);
  hookTimer('requestIdleCallback', ['cancelIdleCallback'], false);

  // The page gets a derived promise, so that a rejection which it ignores is still reported as unhandled.
  const hookPromise = (owner, name, keyOf, patience) =>
    wrap(owner, name, (native, self, args) => {
      const promise = apply(native, self, args);
      const job = start(keyOf(self, args), patience);
      const done = (value) => (finish(job), value);
      return then(promise, done, (error) => {
        throw done(error);
      });
    });
  hookPromise(window, 'fetch', (_, args) => `fetch ${args[0]?.url ?? args[0]}`);
  for (const name of ['text', 'json', 'blob', 'arrayBuffer', 'bytes', 'formData']) {
    hookPromise(Response.prototype, name, (response) => `body ${response.url}`);
  }
  hookPromise(ReadableStreamDefaultReader.prototype, 'read', () => 'stream', REPLY_WINDOW_MS / 2);
  hookPromise(Blob.prototype, 'text', () => 'blob');

  const addresses = new WeakMap();
  wrap(XMLHttpRequest.prototype, 'open', (native, request, args) => {
    apply(native, request, args);
    weak.set(addresses, request, args[1]);
  });
  wrap(XMLHttpRequest.prototype, 'send', (native, request, args) => {
    apply(native, request, args);
    if (request.readyState === 4) return; // it was synchronous
    const job = start(`xhr ${weak.get(addresses, request)}`);
    const resume = () => enter(job);
    listen(request, 'readystatechange', resume, true);
    listen(request, 'loadend', () => finish(job), { once: true });
  });

  const hookReply = (owner, name, reply) =>
    wrap(owner, name, (native, self, args) => {
      apply(native, self, args);
      const job = start(name, REPLY_WINDOW_MS);
      if (job !== BACKGROUND) listen(self, reply, () => finish(job), { once: true, capture: true });
    });
  hookReply(WebSocket.prototype, 'send', 'message');
  hookReply(Worker.prototype, 'postMessage', 'message');
  for (const name of ['readAsText', 'readAsDataURL', 'readAsArrayBuffer']) hookReply(FileReader.prototype, name, 'loadend');

  wrap(MessagePort.prototype, 'postMessage', (native, port, args) => {
    apply(native, port, args);
    const job = (lastPoster = start('port'));
    if (job !== BACKGROUND) later(() => set.delete(pending, job), 0);
  });

  listen(channel, 'webtools:begin', () => {
    operation += 1;
    running = null;
    set.clear(pending);
  });
  listen(channel, 'webtools:idle?', (question) => {
    const time = now();
    set.forEach(pending, (job) => (job.until < time ? set.delete(pending, job) : question.preventDefault()));
  });

  // ---- Whether the page has any means to answer the drawing of a frame.

  let watchesFrames = false;
  for (const { prototype } of [IntersectionObserver, ResizeObserver, PerformanceObserver]) {
    wrap(prototype, 'observe', (native, observer, args) => ((watchesFrames = true), apply(native, observer, args)));
  }
  listen(channel, 'webtools:blind?', (question) => watchesFrames || question.preventDefault());

  // ---- Elements that a script made operable or gave a role, and hosts of closed shadow roots.

  const notes = new WeakMap();
  const noted = new Set();
  let hasUnreported = false; // since the last announcement
  const noteOf = (element) => {
    hasUnreported = true;
    let note = weak.get(notes, element);
    if (!note) {
      weak.set(notes, element, (note = { __proto__: null, listeners: {}, isHost: false }));
      set.add(noted, new WeakRef(element));
    }
    return note;
  };
  const among = (types) => ({ __proto__: null, ...Object.fromEntries(types.flatMap((type) => [[type, true], [`on${type}`, true]])) });
  const [isNoted, isDrop, isPress, isClick] = [NOTED_EVENTS, DROP_EVENTS, ['mousedown', 'pointerdown'], ['click']].map(among);
  const hookListener = (name, change) =>
    wrap(EventTarget.prototype, name, (native, target, args) => {
      if (isNoted[args[0]] && args[1] && target instanceof Element) {
        change((noteOf(target).listeners[args[0]] ??= new Set()), args[1]);
      }
      return apply(native, target, args);
    });
  hookListener('addEventListener', set.add);
  hookListener('removeEventListener', set.delete);

  for (const { prototype } of [HTMLElement, SVGElement]) {
    for (const type of NOTED_EVENTS) {
      const property = /** @type {PropertyDescriptor} */ (getOwnPropertyDescriptor(prototype, `on${type}`));
      wrap(property, 'set', (native, element, args) => {
        apply(native, element, args);
        noteOf(element).listeners[`on${type}`] = { size: args[0] ? 1 : 0 };
      });
      defineProperty(prototype, `on${type}`, property);
    }
  }

  wrap(Element.prototype, 'attachShadow', (native, host, args) => {
    const root = apply(native, host, args);
    if (root.mode === 'closed') noteOf(host).isHost = true;
    return root;
  });

  wrap(HTMLElement.prototype, 'attachInternals', (native, element, args) => (noteOf(element).internals = apply(native, element, args)));
  const statesOf = ({ role, ariaLabel, ariaChecked, ariaExpanded, ariaSelected, ariaDisabled }) =>
    `role=${role}\0aria-label=${ariaLabel}\0aria-checked=${ariaChecked}\0aria-expanded=${ariaExpanded}\0` +
    `aria-selected=${ariaSelected}\0aria-disabled=${ariaDisabled}`;

  listen(channel, 'webtools:same?', (question) => hasUnreported || question.preventDefault());
  listen(channel, 'webtools:announce', () => (hasUnreported = false));
  listen(channel, 'webtools:announce', () =>
    set.forEach(noted, (reference) => {
      const element = deref(reference);
      if (!element) return set.delete(noted, reference);
      const { listeners, isHost, internals } = weak.get(notes, element);
      let types = 0, drops = false, presses = false, clicks = false;
      for (const type in listeners) {
        if (!(listeners[type]?.size > 0)) continue;
        if (isDrop[type]) drops = true;
        else types += 1;
        presses ||= type in isPress;
        clicks ||= type in isClick;
      }
      if (types <= MOST_EVENT_TYPES) {
        if (types) dispatch(element, new CustomEvent('webtools:listens', { composed: true, detail: presses && !clicks }));
        if (drops) dispatch(element, new Event('webtools:accepts', { composed: true }));
      }
      hasUnreported ||= Boolean(internals); // its states change unseen
      if (internals) dispatch(element, new CustomEvent('webtools:states', { composed: true, detail: statesOf(internals) }));
      if (isHost) dispatch(element, new Event('webtools:hosts', { composed: true }));
    }),
  );
})();

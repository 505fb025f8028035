// What a watched session asks of a page that another program drives: see watched_session.py.

let stopListening = () => {};

/** What the next script does to elements. It is told at once, as the page may be gone a moment later. */
function scriptedEvents(serial) {
  const listening = new AbortController();
  const done = new Map();
  return new Promise((resolve) => {
    stopListening = () => (listening.abort(), resolve([...done.values()]));
    const note = (event) => {
      const node = event.composedPath()[0];
      if (event.isTrusted || !(node instanceof Element)) return;
      const position = positionOf(serial, node);
      const control = heldReading(serial).controls[position];
      const isClick = event.type === 'click';
      if (!isClick && (control.isExtra || done.get(position)?.is_click)) return;
      done.set(position, {
        is_click: isClick,
        position,
        value: isClick ? null : String(checkedOf(control.el) ?? valueOf(control.el)),
        locators: [css(pathTo(control.el))],
        fingerprint: control.isExtra ? null : fingerprintOf(control),
      });
      queueMicrotask(stopListening);
    };
    for (const type of ['click', 'input', 'change']) addEventListener(type, note, { capture: true, signal: listening.signal });
  });
}

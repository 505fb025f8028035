// What an onlooker asks of a page that another program drives: see onlooker.py.

let stopListening = () => {};

/** The position of the listed element that a node belongs to. Any other node is held, to give it one. */
function positionOf(serial, node) {
  const { controls } = heldReading(serial);
  const at = (other) => controls.findIndex(({ el, face }) => el === other || face === other);
  const known = closest(node, (other) => at(other) >= 0 && !controls[at(other)].isExtra);
  return known ? at(known) : at(node) >= 0 ? at(node) : hold(serial, { el: node });
}

/** Null if the focus is on nothing, or inside a frame. */
function focusedPosition(serial) {
  let el = document.activeElement;
  while (el && (el.shadowRoot ?? closedRoots.get(el))?.activeElement) el = (el.shadowRoot ?? closedRoots.get(el)).activeElement;
  const isNothing = !el || el.matches('iframe, frame') || (el === document.body && !document.body.isContentEditable);
  return isNothing ? null : positionOf(serial, el);
}

const pathOf = ([serial, position]) => pathTo(heldReading(serial).controls[position].el);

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

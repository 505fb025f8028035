// Reports the input that a page gets from a client that cannot be tapped: see page_listener.py. It holds nothing back.

const CHANGE_PAUSE_MS = 250;
const MOST_CHANGE_REPORTS = 8;

/** The selector of each frame around this document, outermost first. */
function framesAround(/** @type {Window} */ inner = window) {
  if (inner === inner.top) return [];
  const place = Array.from({ length: inner.parent.length }, (_, at) => inner.parent[at]).indexOf(inner);
  return [...framesAround(inner.parent), `:nth-match(iframe, ${place + 1})`];
}

/** The control that a node belongs to, described now: the page may be gone a moment later. */
function targetOf(node) {
  readings.set(0, latest && !hasChangedSince(latest) ? latest : survey());
  const control = heldReading(0).controls[positionOf(0, node)];
  const fingerprint = control.isExtra ? null : fingerprintOf(control);
  const el = isRendered(control.el) ? control.el : control.face;
  return { control, target: { locators: [css(pathTo(el))], frames: framesAround(), fingerprint } };
}

/** An event that the page's own script has sent has that script's address in its stack. */
function isFromClient(event) {
  Object.assign(Error, { stackTraceLimit: 200 });
  return event.isTrusted || !/\b(https?|file|blob):/.test(new Error().stack ?? '');
}

function listenToInput(binding) {
  const send = (message) => globalThis[binding](JSON.stringify(message).toWellFormed());
  let changeReports = 0;
  const listen = (type, describeEvent) => {
    const hear = (event) => {
      const node = event.composedPath()[0];
      const facts = node instanceof Element && isFromClient(event) && describeEvent(event, node);
      if (facts) (changeReports = 0), send({ type, ...facts });
    };
    addEventListener(type, hear, { capture: true, passive: true });
  };
  const modifiers = (event) => ['Control', 'Alt', 'Meta', 'Shift'].filter((name) => event.getModifierState(name));
  const pointing = (event, node) => {
    const { control, target } = targetOf(node);
    const { left, top } = rectOf(control.el);
    const needsPoint = control.isExtra || control.facts.pointable || control.el.type === 'range';
    return { target, point: [event.clientX, event.clientY], offset: [event.clientX - left, event.clientY - top], needs_point: Boolean(needsPoint) };
  };
  let ownsClick = false; // a press or a key that was reported accounts for the click that follows it
  const owningClick = (facts) => ((ownsClick = true), setTimeout(() => (ownsClick = false)), facts);

  listen('mousemove', (event, node) => event.isTrusted && pointing(event, node));
  listen('mousedown', (event, node) => event.isTrusted && { ...pointing(event, node), button: event.button, clicks: event.detail, modifiers: modifiers(event) });
  listen('mouseup', (event, node) => event.isTrusted && owningClick(pointing(event, node)));
  listen('click', (event, node) => !event.isTrusted && !ownsClick && owningClick({ target: targetOf(node).target }));
  listen('wheel', (event) => ({ point: [event.clientX, event.clientY], delta: [event.deltaX, event.deltaY] }));
  listen('keyup', (event) => event.isTrusted && { key: event.key });
  listen('keydown', (event, node) => {
    const takesText = (node instanceof HTMLElement && node.isContentEditable) || (isNativeField(node) && !isNativeCheck(node));
    return event.isTrusted && { key: event.key, modifiers: modifiers(event), is_in_field: takesText };
  });
  const holding = (_, node) => {
    if (isNativeCheck(node) || !(isNativeField(node) || node.isContentEditable)) return null;
    const { control, target } = targetOf(node);
    const kind = tagOf(node) === 'select' ? 'select' : node.type === 'file' ? 'file' : 'text';
    const values = kind === 'select' && node.multiple ? [...node.selectedOptions].map(({ label }) => label) : null;
    return { target, kind, values, value: valueOf(node), is_secret: Boolean(control.facts?.secret ?? isSecretField(node)) };
  };
  listen('input', holding);
  listen('change', (event, node) => (!event.isTrusted || tagOf(node) === 'select') && holding(event, node));

  let timer;
  const reportChange = () => ((timer = undefined), changeReports++, send({ type: 'changed' }));
  const noteChange = () => changeReports < MOST_CHANGE_REPORTS && (timer ??= setTimeout(reportChange, CHANGE_PAUSE_MS * 2 ** (changeReports / 2)));
  new MutationObserver(noteChange).observe(document, { subtree: true, childList: true, characterData: true });
  if (navigator.userActivation?.hasBeenActive && document.readyState !== 'loading') send({ type: 'late' });
}

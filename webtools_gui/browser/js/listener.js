// Reports the input that a page gets from a client that cannot be tapped: see page_listener.py. It holds nothing back.

const MODIFIERS = ['Control', 'Alt', 'Meta', 'Shift'];
const EDITING_KEYS = words('Backspace Delete ArrowLeft ArrowRight Home End Process Unidentified');
const NEW_LINES = words('insertLineBreak insertParagraph');
const CHANGE_PAUSE_MS = 250;
const MOST_CHANGE_REPORTS = 8;

/** The selector of each frame around this document, outermost first. */
function framesAround(/** @type {Window} */ inner = window) {
  if (inner === inner.top) return [];
  const place = Array.from({ length: inner.parent.length }, (_, at) => inner.parent[at]).indexOf(inner);
  return [...framesAround(inner.parent), `:nth-match(iframe, ${place + 1})`];
}

let serial = 0;

/** The page as an action finds it. It is read here, since the client does not wait for anyone else to. */
function pageNow() {
  const page = read(++serial, 0, {}, null);
  return window === top ? page : null;
}

/** The control that a node belongs to, described now: the page may be gone a moment later. */
function targetOf(node) {
  if (!readings.has(serial) || hasChangedSince(heldReading(serial))) pageNow();
  const position = positionOf(serial, node);
  const control = heldReading(serial).controls[position];
  const fingerprint = control.isExtra ? null : fingerprintOf(control);
  const el = isRendered(control.el) ? control.el : control.face;
  const index = control.isExtra || window !== top ? null : position + 1;
  return { control, place: { target: { locators: [css(pathTo(el))], frames: framesAround(), fingerprint }, index } };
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
      // A choice in a list is told by its `change`. The presses around it, which a driver makes up, are not.
      if (/^(mouse|click)/.test(type) && node instanceof Element && closest(node, (el) => tagOf(el) === 'select')) return;
      const facts = node instanceof Element && isFromClient(event) && describeEvent(event, node);
      if (facts) (changeReports = 0), send({ type, ...facts });
    };
    addEventListener(type, hear, { capture: true, passive: true });
  };
  const modifiers = (event) => MODIFIERS.filter((name) => event.getModifierState(name));
  const pointing = (event, node) => {
    const { control, place } = targetOf(node);
    const { left, top } = rectOf(control.el);
    const needsOffset = control.isExtra || control.facts.pointable || control.el.type === 'range';
    return { ...place, offset: needsOffset ? [event.clientX - left, event.clientY - top] : null };
  };
  let ownsClick = false; // a press that was reported accounts for the click that follows it
  const owningClick = (facts) => ((ownsClick = true), setTimeout(() => (ownsClick = false)), facts);
  let edited = null;
  const beginning = () => ((edited = null), { page: pageNow() });

  listen('mousemove', (event, node) => event.isTrusted && pointing(event, node));
  listen('mousedown', (event, node) => event.isTrusted && { ...beginning(), ...pointing(event, node), button: event.button, clicks: event.detail, modifiers: modifiers(event) });
  listen('mouseup', (event) => event.isTrusted && owningClick({}));
  // chromedriver chooses an option by script and then clicks it. Its Select says all.
  listen('click', (event, node) => !event.isTrusted && !ownsClick && !node.closest('select') && owningClick({ ...beginning(), ...targetOf(node).place }));
  listen('wheel', (event) => ({ ...beginning(), point: [event.clientX, event.clientY], delta: [event.deltaX, event.deltaY] }));
  // A client may focus an element by script before it sends a key. No step would repeat that.
  let focusedByClient = null;
  let isInputUnderWay = false;
  for (const type of ['mousedown', 'keydown']) addEventListener(type, () => (isInputUnderWay = true), true);
  for (const type of ['mouseup', 'keyup']) addEventListener(type, () => (isInputUnderWay = false), true);
  listen('focusin', (_, node) => void (focusedByClient = isInputUnderWay ? null : node));
  let isEnterDown = false;
  listen('keyup', (event) => event.isTrusted && ((isEnterDown = false), { key: event.key }));
  listen('keydown', (event, node) => {
    const { key, isTrusted, ctrlKey, metaKey, altKey } = event;
    const takesText = (node instanceof HTMLElement && node.isContentEditable) || (isNativeField(node) && !isNativeCheck(node));
    const edits = EDITING_KEYS.has(key) || ([...key].length === 1 && (!(ctrlKey || metaKey || altKey) || 'avxz'.includes(key)));
    isEnterDown = isTrusted && key === 'Enter';
    // What a key does to a field's text is reported as that field's value.
    if (!isTrusted || (takesText && edits) || MODIFIERS.includes(key)) return null;
    const isAimed = node === focusedByClient && node !== edited && node !== document.body;
    focusedByClient = null;
    return { ...beginning(), ...(isAimed && targetOf(node).place), key, modifiers: modifiers(event) };
  });

  const earlierValues = new WeakMap();
  const firstValue = (node) => node.defaultValue ?? (node.options && ([...node.options].find((each) => each.defaultSelected) ?? node.options[0])?.label);
  listen('beforeinput', (_, node) => void (edited === node || earlierValues.set(node, valueOf(node))));
  const holding = (_, node) => {
    if (isNativeCheck(node) || !(isNativeField(node) || node.isContentEditable)) return null;
    const kind = tagOf(node) === 'select' ? 'select' : node.type === 'file' ? 'file' : 'text';
    const page = edited === node && kind === 'text' ? null : pageNow();
    const { control, place } = targetOf(node);
    const isSecret = Boolean(control.facts?.secret ?? isSecretField(node));
    const earlier = earlierValues.get(node) ?? firstValue(node);
    if (page && control.facts) control.facts.value = (earlier && isSecret ? MASKED : tidy(earlier)) || undefined;
    edited = node;
    earlierValues.set(node, valueOf(node));
    const values = kind === 'select' && node.multiple ? [...node.selectedOptions].map(({ label }) => label) : null;
    return { ...place, page, kind, values, value: valueOf(node), is_secret: isSecret };
  };
  // The Press of Enter stands for its new line.
  listen('input', (event, node) => !(isEnterDown && NEW_LINES.has(event.inputType)) && holding(event, node));
  listen('change', (event, node) => (!event.isTrusted || tagOf(node) === 'select') && earlierValues.get(node) !== valueOf(node) && holding(event, node));

  let timer;
  const reportChange = () => ((timer = undefined), changeReports++, send({ type: 'changed' }));
  const noteChange = () => changeReports < MOST_CHANGE_REPORTS && (timer ??= setTimeout(reportChange, CHANGE_PAUSE_MS * 2 ** (changeReports / 2)));
  new MutationObserver(noteChange).observe(document, { subtree: true, childList: true, characterData: true });
  if (navigator.userActivation?.hasBeenActive && document.readyState !== 'loading') send({ type: 'late' });
}

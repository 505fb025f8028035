// Reports what a person does in the page: see recorder.py. It runs by itself, in the page's own world.
// A click, a choice or a key that could change the page is held back, so that its target can be worked out first.
(/** @type {string} */ binding) => {
  const MARK = 'data-webtools-recorded';
  const POINTER_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'];
  const CLICKED_TYPES = new Set(['button', 'submit', 'reset', 'image', 'checkbox', 'radio']);
  const send = window[binding];
  const listening = new AbortController();
  const listen = (type, listener) =>
    addEventListener(type, (event) => event.isTrusted && listener(event, event.composedPath()[0]), { capture: true, signal: listening.signal });

  let passes = null; // an element whose next action is the session's own, or true for all
  let typedInto = null;
  let wheeled = 0;

  function markOf(element) {
    if (!element.hasAttribute(MARK)) element.setAttribute(MARK, crypto.getRandomValues(new Uint32Array(2)).join('-'));
    return element.getAttribute(MARK);
  }

  function endTyping() {
    const field = typedInto;
    typedInto = null;
    if (field) send({ type: 'Fill', mark: markOf(field), value: field.isContentEditable ? field.innerText : field.value });
  }

  function report(type, element, value) {
    endTyping();
    send({ type, mark: element ? markOf(element) : null, value: value ?? null });
  }

  function holdBack(event) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  const isField = (element) => element.isContentEditable || (element.matches('input, textarea, select, option') && !CLICKED_TYPES.has(element.type));
  const opensOnClick = (element) => element.readOnly || element.role === 'combobox';
  const passUntilThisEnds = () => passes !== true && setTimeout(() => (passes = null));

  function isOwn(event, element) {
    if (passes === true || !passes) return passes;
    // The session aims at the middle of the control, which may be another part of it than the person hit.
    const control = passes.closest('a, button, label, [role]') ?? passes.parentElement ?? passes;
    const reaches = event.composedPath().includes(control) || element.closest('label')?.control === passes;
    return event.type === 'click' && event.detail === 0 ? true : reaches && event.detail <= 1;
  }

  for (const type of POINTER_EVENTS) {
    listen(type, (event, element) => {
      if (event.button !== 0 || !(element instanceof Element)) return;
      if (isOwn(event, element)) return type === 'click' && passUntilThisEnds();
      const control = /** @type {HTMLInputElement} */ (element.closest('label')?.control ?? element);
      if (control.type === 'file') return type === 'click' && report('Upload');
      if (isField(control) && !opensOnClick(control)) return;
      holdBack(event);
      if (type === 'click') report('Click', element);
    });
  }

  listen('keydown', (event, element) => {
    const startsLine = element.isContentEditable || element.localName === 'textarea';
    const walksList = element.role === 'combobox' && /^Arrow(Up|Down)$/.test(event.key);
    if (passes || event.isComposing || !(event.key === 'Escape' || walksList || (event.key === 'Enter' && !startsLine))) return;
    holdBack(event);
    const held = [['Control', event.ctrlKey], ['Alt', event.altKey], ['Meta', event.metaKey], ['Shift', event.shiftKey]];
    report('Press', element, [...held.filter(([, down]) => down).map(([name]) => name), event.key].join('+'));
  });

  listen('input', (event, element) => {
    if (passes === true || !isField(element) || element.type === 'file') return;
    if (element.localName === 'select') return holdBack(event);
    if (typedInto !== element) endTyping();
    typedInto = element;
  });
  listen('change', (event, element) => {
    if (passes === true || element.localName !== 'select') return endTyping();
    holdBack(event);
    report('Select', element, element.selectedOptions[0]?.label ?? '');
  });
  // Leaving the window is not the end of typing, and half a password must not be taken for one.
  listen('focusout', (_, element) => element.getRootNode().activeElement !== element && endTyping());

  listen('wheel', ({ deltaY }) => {
    if (passes === true || window !== top) return;
    wheeled += deltaY;
    if (Math.abs(wheeled) <= innerHeight / 2) return;
    report(wheeled > 0 ? 'ScrollDown' : 'ScrollUp');
    wheeled -= Math.sign(wheeled) * innerHeight;
  });

  // What came from the address bar or the browser's buttons has no page behind it.
  const arrival = performance.getEntriesByType('navigation')[0]?.type;
  const isByBrowser = !document.referrer || arrival === 'back_forward' || arrival === 'reload';
  const reportArrival = () => window === top && location.protocol.startsWith('http') && report('Navigate', null, location.href);
  if (document.readyState === 'loading' && isByBrowser) reportArrival();
  listen('pageshow', ({ persisted }) => persisted && reportArrival());

  const marked = (mark, /** @type {ParentNode} */ root = document) =>
    root.querySelector(`[${MARK}="${mark}"]`) ??
    [...root.querySelectorAll('*')].reduce((found, host) => found ?? (host.shadowRoot && marked(mark, host.shadowRoot)), null);

  const controls = {
    letThrough: (mark) => void (passes = mark === true ? true : mark && marked(mark)),
    click: (mark) => marked(mark)?.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true, composed: true })),
    endTyping,
    stop: () => (endTyping(), listening.abort()),
  };
  Object.defineProperty(window, `${binding}Controls`, { value: controls });
}

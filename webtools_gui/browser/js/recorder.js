// Reports what a person does in the page: see recorder.py. It runs by itself, in the page's own world.
// A click, a choice or a key that could change the page is held back, so that its target can be worked out first.
(/** @type {string} */ binding, /** The function of hover_menus.js */ watchMenus) => {
  const MARK = 'data-webtools-recorded';
  const POINTER_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu'];
  const BUTTONS = ['left', 'middle', 'right'];
  const LEAST_DRAG_PIXELS = 8;
  const SECOND_CLICK_MS = 300;
  const CLICKED_TYPES = new Set(['button', 'submit', 'reset', 'image', 'checkbox', 'radio']);
  const send = window[binding];
  const listening = new AbortController();
  const listen = (type, listener) =>
    addEventListener(type, (event) => event.isTrusted && listener(event, event.composedPath()[0]), { capture: true, signal: listening.signal });
  const menus = watchMenus(listen);

  let passes = null; // an element whose next action is the session's own, or true for all
  let typedInto = null;
  let typedKeys = ''; // into no field
  let wheeled = 0;
  let stroke = null; // the points of a press that is held back
  let waitingClick = null; // one that a second may yet join

  function markOf(element) {
    if (!element.hasAttribute(MARK)) element.setAttribute(MARK, crypto.getRandomValues(new Uint32Array(2)).join('-'));
    return element.getAttribute(MARK);
  }

  function endClicking() {
    const click = waitingClick;
    waitingClick = null;
    if (click) (clearTimeout(click.timer), send(click.message));
  }

  function endTyping() {
    endClicking();
    if (typedKeys) send({ type: 'Type', mark: null, value: typedKeys });
    typedKeys = '';
    const field = typedInto;
    typedInto = null;
    if (field) send({ type: 'Fill', mark: markOf(field), value: field.isContentEditable ? field.innerText : field.value });
  }

  const messageOf = (type, element, value, details) => ({ type, mark: element ? markOf(element) : null, value: value ?? null, ...details });
  const pointOf = (event) => [event.clientX, event.clientY];
  const modifiersOf = (event) => ['Control', 'Alt', 'Meta', 'Shift'].filter((name) => event.getModifierState(name));

  function report(type, element, value, details) {
    endTyping();
    menus.forget();
    send(messageOf(type, element, value, details));
  }

  function reportHovers(element) {
    const openers = menus.openersOf(element);
    if (openers.length) endTyping();
    for (const { opener, point, menu } of openers) send(messageOf('Hover', opener, null, { points: [point], menu: menu.innerText ?? '' }));
    menus.forget();
  }

  function reportClick(event, element, point) {
    const details = { points: [point], button: BUTTONS[event.button], modifiers: modifiersOf(event), clicks: 1 };
    const message = messageOf('Click', element, null, details);
    const earlier = waitingClick?.message;
    if (event.detail > 1 && earlier?.mark === message.mark && earlier.button === details.button && earlier.clicks < 3) {
      clearTimeout(waitingClick.timer);
      message.clicks = earlier.clicks + 1;
    } else endTyping();
    waitingClick = { message, timer: setTimeout(endClicking, SECOND_CLICK_MS) };
  }

  function endStroke(event) {
    const { element, points } = stroke;
    stroke = null;
    const [x, y] = points[0];
    points.push(pointOf(event));
    const isDrag = event.button === 0 && points.some((point) => Math.hypot(point[0] - x, point[1] - y) >= LEAST_DRAG_PIXELS);
    const control = element.closest('a, button, label, summary');
    if (isDrag && !(control && event.composedPath().includes(control))) report('Drag', element, null, { points, modifiers: modifiersOf(event) });
    else reportClick(event, element, points[0]);
  }

  function holdBack(event) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  const isField = (element) => element.isContentEditable || (element.matches('input, textarea, select, option') && !CLICKED_TYPES.has(element.type));
  const opensOnClick = (element) => element.readOnly || element.role === 'combobox';
  const isOnScrollBar = ({ offsetX, offsetY }, { clientWidth, clientHeight, scrollWidth, scrollHeight }) =>
    clientWidth > 0 && ((scrollHeight > clientHeight && offsetX >= clientWidth) || (scrollWidth > clientWidth && offsetY >= clientHeight));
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
      if (event.button > 2 || !(element instanceof Element)) return;
      if (stroke && type === 'mouseup') return holdBack(event), endStroke(event);
      if (isOwn(event, element)) return type === 'click' && passUntilThisEnds();
      const control = /** @type {HTMLInputElement} */ (element.closest('label')?.control ?? element);
      if (control.type === 'file') return type === 'click' && report('Upload');
      if (type === 'mousedown' && event.detail <= 1) reportHovers(element);
      if (isField(control) && !opensOnClick(control)) return;
      if (!stroke && isOnScrollBar(event, element)) return;
      // A cancelled `pointerdown` would silence the mouse events, which alone count the clicks.
      if (type.startsWith('pointer')) event.stopImmediatePropagation();
      else holdBack(event);
      if (type === 'mousedown') stroke = { element, points: [pointOf(event)] };
      else if (type === 'click' && event.detail === 0) report('Click', element); // by a key
    });
  }
  for (const type of ['pointermove', 'mousemove']) {
    listen(type, (event) => {
      if (!stroke || passes === true) return;
      if (!event.buttons) return void (stroke = null);
      event.stopImmediatePropagation();
      if (type === 'pointermove') stroke.points.push(pointOf(event));
    });
  }

  listen('keydown', (event, element) => {
    const startsLine = element.isContentEditable || element.localName === 'textarea';
    const walksList = element.role === 'combobox' && /^Arrow(Up|Down)$/.test(event.key);
    const isText = [...event.key].length === 1 && !event.ctrlKey && !event.metaKey && !event.altKey;
    if (!passes && isText && !isField(element) && (event.key !== ' ' || typedKeys)) {
      if (!typedKeys) endTyping();
      typedKeys += event.key;
    }
    if (passes || event.isComposing || !(event.key === 'Escape' || walksList || (event.key === 'Enter' && !startsLine))) return;
    holdBack(event);
    report('Press', element, [...modifiersOf(event), event.key].join('+'));
  });

  listen('input', (event, element) => {
    if (passes === true || !isField(element) || element.type === 'file') return;
    if (element.localName === 'select') return holdBack(event);
    if (typedInto !== element) endTyping();
    menus.forget();
    typedInto = element;
  });
  listen('change', (event, element) => {
    if (passes === true || element.localName !== 'select') return endTyping();
    holdBack(event);
    const labels = [...element.selectedOptions].map(({ label }) => label);
    report('Select', element, element.multiple ? null : (labels[0] ?? ''), element.multiple ? { values: labels } : {});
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
  if (document.readyState === 'loading' && isByBrowser) arrival === 'reload' && window === top ? report('Reload') : reportArrival();
  listen('pageshow', ({ persisted }) => persisted && reportArrival());

  const marked = (mark, /** @type {ParentNode} */ root = document) =>
    root.querySelector(`[${MARK}="${mark}"]`) ??
    [...root.querySelectorAll('*')].reduce((found, host) => found ?? (host.shadowRoot && marked(mark, host.shadowRoot)), null);

  const controls = {
    letThrough: (mark) => void (menus.forget(), (passes = mark === true ? true : mark && marked(mark))),
    endTyping,
    endClicking,
    stop: () => (endTyping(), menus.stop(), listening.abort()),
  };
  Object.defineProperty(window, `${binding}Controls`, { value: controls });
}

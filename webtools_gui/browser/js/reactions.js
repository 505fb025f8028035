// Whether the page answered a drag or typing at all, since neither has a value to read back.

let answer = null;
let beingTyped = null;

const pageMark = () => `${document.getElementsByTagName('*').length} ${textContentOf(document.documentElement)}`;

function placeMark(el) {
  const { x, y, width, height } = rectOf(el);
  return el.isConnected ? [x + scrollX, y + scrollY, width, height].map(Math.round).join() : 'gone';
}

function watchReaction() {
  answer?.listening.abort();
  const listening = new AbortController();
  const state = (answer = { listening, page: pageMark(), events: new Map(), attributes: new Map(), pressed: /** @type {any} */ (null) });
  const note = (records) => {
    for (const { target, attributeName, oldValue } of records) {
      if (!state.attributes.has(target)) state.attributes.set(target, new Map());
      if (!state.attributes.get(target).has(attributeName)) state.attributes.get(target).set(attributeName, oldValue);
    }
  };
  const observer = new MutationObserver(note);
  for (const root of [document, ...(latest?.walk.roots ?? [])]) observer.observe(root, { subtree: true, attributeOldValue: true });
  listening.signal.addEventListener('abort', () => (note(observer.takeRecords()), observer.disconnect()));
  for (const type of ['input', 'scroll', 'submit', 'dragstart', 'drop', 'keydown', 'keypress', 'beforeinput']) {
    listenEverywhere(type, (event) => state.events.set(type, [...(state.events.get(type) ?? []).slice(-20), event]), listening.signal);
  }
  listenEverywhere('pointerdown', (event) => {
    const [el] = event.composedPath();
    state.pressed = { el, place: placeMark(el) };
  }, listening.signal);
  setTimeout(() => listening.abort(), 120_000); // the operation may be cancelled before it asks
}

/** Whether the field that was typed into lacks some of the letters and digits. A mask may add others. */
function hasLostKeys() {
  const { el, text } = beingTyped ?? {};
  beingTyped = null;
  if (!el?.isConnected || rootOf(el).activeElement !== el || !isPlainlyVisible(el)) return false;
  const held = el.value.toLowerCase();
  let next = 0;
  return (text.toLowerCase().match(/[\p{L}\p{N}]/gu) ?? []).some((key) => !(next = held.indexOf(key, next) + 1));
}

function reactionSeen() {
  if (!answer) return { changed: true }; // this document came after the input
  const { listening, page, events, attributes, pressed } = answer;
  listening.abort();
  answer = null;
  const differs = ([el, earlier]) => [...earlier].some(([name, value]) => name !== 'draggable' && (attributeOf(el, name) ?? '') !== (value ?? ''));
  const tookKeys = ['keydown', 'keypress', 'beforeinput'].some((type) => events.get(type)?.some((event) => event.defaultPrevented));
  const moved = page !== pageMark() || Boolean(pressed && pressed.place !== placeMark(pressed.el));
  const isDrawn = pressed ? tagOf(pressed.el) === 'canvas' : Boolean(document.querySelector('canvas')); // which cannot be read
  const fired = ['input', 'scroll', 'submit'].some((type) => events.has(type));
  return { moved, changed: moved || fired || tookKeys || isDrawn || [...attributes].some(differs), carried: events.has('dragstart'), dropped: events.has('drop'), lostKeys: hasLostKeys() };
}

/** What has the keyboard, unless that is in a frame or this document has not got it. */
function focused(serial) {
  let el = document.activeElement;
  while (el && shadowRootOf(el)?.activeElement) el = shadowRootOf(el).activeElement;
  const frame = heldReading(serial).walk.frames.findIndex((node) => node.el === el);
  if (!el || frame >= 0) return { frame };
  return { frame, position: el === document.body && !document.body.isContentEditable ? null : positionOf(serial, el), secret: isSecretField(el) };
}

/** Refuse text that the field cannot take. One that gets the focus only now is added to at its end. */
async function readyToType(reference, text, takesFocus) {
  const { el } = takesFocus ? resolve(reference) : heldReading(reference[0]).controls[reference[1]];
  const isField = matches(el, 'input, textarea');
  if (isField && isReadOnly(el)) throw new Refusal('is read-only');
  if (takesFocus && !isWithin(rootOf(el).activeElement, el)) {
    if (!isField && !el.isContentEditable && el.tabIndex < 0) return 'click'; // a terminal hands the focus to a hidden field
    await focus(reference);
    if (isField || el.isContentEditable) getSelection()?.modify('move', 'forward', 'documentboundary');
  }
  const kept = isField ? el.value.length - (el.selectionEnd - el.selectionStart) : 0;
  const [line] = tagOf(el) === 'input' ? text.split(/[\r\n\t]/) : [text];
  const isSplitCode = el.maxLength === 1; // such boxes pass the focus on after each key
  if (el.maxLength >= 0 && !isSplitCode && kept + line.length > el.maxLength) throw new Refusal(`takes at most ${el.maxLength} characters`);
  beingTyped = isField && !isSplitCode && !/[\r\n\t]/.test(text) ? { el, text } : null; // Enter may send it and empty it
  return isField || el.isContentEditable ? 'field' : 'other';
}

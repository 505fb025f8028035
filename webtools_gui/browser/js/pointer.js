// Finding where to click so that the click reaches its element, and checking that it did.

const PRESS_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'contextmenu', 'dblclick'];
const SPOTS = [[0.5, 0.5], [0.2, 0.5], [0.8, 0.5], [0.5, 0.2], [0.5, 0.8], [0.08, 0.15], [0.92, 0.85]];

let watch = null;
const shownOnHover = new WeakSet();

/** `innerText` is empty in a closed <details> and under `visibility: hidden`. */
const textEvenIfHidden = (el) => el.innerText || (isRendered(el) ? el.innerText : el.textContent);

function nameForPeople(el) {
  const id = attr(el, 'id');
  const [className] = (attr(el, 'class') ?? '').trim().split(/\s+/);
  const text = tidy(attr(el, 'aria-label') ?? textEvenIfHidden(el));
  return `<${tagOf(el)}${id ? `#${id}` : className ? `.${className}` : ''}>${text ? ` ${quoted(text)}` : ''}`;
}

/** Whether a click on `hit` operates the control. A field's label and the paint of its own box count. */
function reaches(hit, { el, face }) {
  if (!hit) return false;
  if (tagOf(el) === 'area') return hit === el; // its face is the whole image, which other areas share
  if (isWithin(hit, face) || hit === el) return true;
  if (!isNativeField(el)) return false;
  if (closest(hit, (node) => tagOf(node) === 'label')?.control === el) return true;
  const box = closest(face, (node) => isWithin(hit, node));
  const isOwnBox = box && rectOf(box).height <= rectOf(face).height + 30 && box.querySelectorAll('input, select, textarea').length <= 2;
  return isOwnBox && !isNativeCheck(el) && !closest(hit, (node) => node !== box && isWithin(node, box) && matches(node, 'a, button'));
}

function spotsOn({ el, face }) {
  const viewport = new DOMRect(0, 0, innerWidth, innerHeight);
  const boxes = tagOf(el) === 'area' ? [areaRectOf(el, face)] : tagOf(el) === 'audio' ? [playButtonOf(el)] : [...Element.prototype.getClientRects.call(face)];
  const lines = boxes.filter((rect) => rect.width && rect.height);
  return (lines.length ? lines.slice(0, 4) : [drawnRectOf(face)])
    .filter(isInViewport)
    .map((rect) => intersect(rect, viewport))
    .flatMap(({ left, top, right, bottom }) => SPOTS.map(([across, down]) => ({ x: left + (right - left) * across, y: top + (bottom - top) * down })));
}

/** A card may hold a button, and a label a link: a click meant for the outer one must miss those. */
function freeSpot(control) {
  const spots = spotsOn(control).map((spot) => ({ ...spot, hit: elementAt(spot.x, spot.y) }));
  const open = spots.filter(({ hit }) => reaches(hit, control));
  const inner = new Set(latest.controls.filter(({ node }) => node && node.owner === control.node).map(({ face }) => face));
  const isInner = (node) => node !== control.face && node !== control.el && inner.has(node);
  const missing = open.filter(({ hit }) => !closest(hit, (node) => isInner(node) || shownOnHover.has(node)));
  // An inner button that is transparent until the pointer comes is not listed.
  const isOwnPart = (node) => node === control.face || node === control.el || !isWithin(node, control.face);
  const clear = missing.find(({ hit }) => !closest(hit, (node) => !isOwnPart(node) && matches(node, PLAIN_CONTROLS))) ?? missing[0];
  const spot = clear ?? (control.node?.kind === GUESSED || control.node?.stands ? null : open[0]);
  return spot && { x: spot.x, y: spot.y };
}

function coverOf(control) {
  const [spot] = spotsOn(control);
  const hit = spot ? elementAt(spot.x, spot.y) : (latest.walk.modal ?? latest.walk.backdrops.at(-1)?.el);
  const arrived = hit && closest(hit, (node) => shownOnHover.has(node));
  if (arrived) return `${nameForPeople(arrived)}, which appears under the pointer`;
  if (!hit || reaches(hit, control) || isWithin(control.face, hit)) return latest.walk.modal && nameForPeople(latest.walk.modal);
  const layer = closest(hit, (node) => getComputedStyle(node).position === 'fixed');
  return nameForPeople(layer && !isWithin(control.face, layer) ? layer : hit);
}

function requireEnabled({ el }) {
  if (isDisabled(el)) throw new Refusal('is disabled');
}

const bringIntoView = (el, block) => Element.prototype.scrollIntoView.call(el, { block, inline: 'nearest', behavior: 'instant' });

/** Scroll until some of the control is uncovered, and return that point. */
async function expose(control, isFramed) {
  if (isFramed) bringIntoView(control.face, 'center'); // the frame itself may be out of view
  let spot = freeSpot(control);
  if (spot && !isFramed) return spot;
  for (const block of spot ? [] : ['center', 'end', 'start']) {
    bringIntoView(control.face, block);
    if (freeSpot(control)) break;
  }
  await nextFrame(); // scroll handlers move things, and input is routed to frames by what was last drawn
  if (isFramed) await nextFrame();
  if ((spot = control.face.isConnected && freeSpot(control))) return spot;
  const cover = coverOf(control);
  const cause = getComputedStyle(control.face).pointerEvents === 'none' ? 'does not take the pointer' : 'cannot be brought into view';
  throw Object.assign(new Refusal(cover ? `is covered by ${cover}` : cause), { mayPass: true });
}

/** A control inside this one that has come under the pointer only as that arrived, as a card's Delete may. */
function arrivedControl(control, aimedAt, hit) {
  if (!aimedAt || hit === aimedAt || !isWithin(hit, control.face)) return null;
  const faces = new Set(controlsOf(new Walk(), null)[0].map(({ face }) => face));
  const isOther = (node) => node !== control.el && node !== control.face && isWithin(node, control.face) && !isWithin(aimedAt, node);
  return closest(hit, (node) => isOther(node) && (faces.has(node) || matches(node, PLAIN_CONTROLS)));
}

/** Let no press through that lands elsewhere: the page can move between the aim and the click. */
function watchPress(control, aimedAt) {
  const listening = new AbortController();
  /** @type {{ listening: AbortController, pressed: boolean, missed: string | null, invalid: string | null, submitted: boolean, click?: MouseEvent, again?: any }} */
  const state = (watch = { listening, pressed: false, missed: null, invalid: null, submitted: false });
  const { signal } = listening;
  const check = (event) => {
    if (!event.isTrusted) return;
    if (!state.pressed) {
      state.pressed = true;
      const hit = elementAt(event.clientX, event.clientY);
      const arrived = hit && arrivedControl(control, aimedAt, hit);
      if (arrived) (shownOnHover.add(arrived), (state.again = control));
      if (arrived || !reaches(hit, control)) state.missed = hit ? nameForPeople(arrived ?? hit) : 'nothing';
    }
    if (event.type === 'pointerup' && isAwaitingPicture(control.face)) state.missed ??= 'its own picture, which is loading';
    if (event.type.endsWith('click')) state.click ??= event;
    if (!state.missed) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of PRESS_EVENTS) addEventListener(type, check, { capture: true, signal });
  const { form } = control.el;
  if (isSubmitter(control.el)) {
    const root = rootOf(form);
    root.addEventListener('invalid', ({ target }) => (state.invalid ??= validationMessageOf(target)), { capture: true, signal });
    root.addEventListener('submit', () => (state.submitted = true), { capture: true, signal });
  }
  setTimeout(() => listening.abort(), 5000); // the operation may be cancelled before it asks for the result
}

async function aim(reference, isFramed, willPress, offset) {
  watch?.listening.abort();
  // What the pointer has brought up is part of the control's words now, and yet it is the same control.
  const isAgain = watch?.again?.el.isConnected && watch.again.el === heldReading(reference[0]).controls[reference[1]].el;
  const control = isAgain ? watch.again : resolve(reference);
  watch = null;
  if (willPress) requireEnabled(control);
  const spot = await (offset ? exposeOffset(control, isFramed, offset) : expose(control, isFramed));
  if (!control.isExtra && !isAgain && resolve(reference).el !== control.el) throw Object.assign(new Refusal('keeps being drawn again'), { mayPass: true });
  if (willPress) watchPress(control, offset ? null : elementAt(spot.x, spot.y));
  return spot;
}

function pressResult() {
  const { listening, pressed, missed, invalid, submitted } = watch;
  listening.abort();
  return { pressed, missed, invalid: submitted ? null : invalid };
}

/** Whether the last click has the browser open a link in a tab, of which it gives no other early sign. */
function opensTab() {
  const { click } = watch;
  if (!click || click.defaultPrevented || !(click.button === 1 || (click.button === 0 && (click.ctrlKey || click.metaKey || click.shiftKey)))) return false;
  const link = closest(click.target, (node) => matches(node, 'a[href]:not([download]), area[href]'));
  return Boolean(link) && /^https?:/.test(addressOf(link));
}

function contentOrigin(frame) {
  const rect = rectOf(frame);
  const style = getComputedStyle(frame);
  const scale = rect.width / frame.offsetWidth || 1;
  const [left, top] = [frame.clientLeft + parseFloat(style.paddingLeft), frame.clientTop + parseFloat(style.paddingTop)];
  return { x: rect.left + left * scale, y: rect.top + top * scale, scale };
}

/** Carry a point of a child frame into this document. */
function throughFrame(serial, number, point, isChecked) {
  const { el } = heldReading(serial).walk.frames[number];
  const origin = contentOrigin(el);
  const [x, y] = [origin.x + point.x * origin.scale, origin.y + point.y * origin.scale];
  const hit = elementAt(x, y);
  if (hit === el || !isChecked) return { x, y };
  throw Object.assign(new Refusal(hit ? `is covered by ${nameForPeople(hit)}` : 'cannot be brought into view'), { mayPass: true });
}

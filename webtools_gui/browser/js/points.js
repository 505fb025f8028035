// From a point to the element under it and the offset there, and back.

const NATIVE_CONTROLS = 'a[href], button, input, select, textarea';

// It is all one where these are clicked, so an offset that no longer falls on one is given up.
const PLAIN_CONTROLS = 'a, area, button, summary, select, input:not([type=range], [type=image])';

/** Inside the border, which is where Playwright measures a position from. */
function cornerOf(el) {
  const { left, top } = rectOf(el);
  const style = getComputedStyle(el);
  return { x: left + (parseInt(style.borderLeftWidth) || 0), y: top + (parseInt(style.borderTopWidth) || 0) };
}

function offsetOn({ face }, { x, y }) {
  const corner = cornerOf(face);
  return [x - corner.x, y - corner.y].map((pixels) => Math.round(pixels * 100) / 100);
}

function spotAt({ face }, [across, down]) {
  const { x, y } = cornerOf(face);
  return { x: x + across, y: y + down };
}

/** The position of the listed element that a node belongs to. A node of none is held, to give it one. */
function positionOf(serial, node) {
  const { controls } = heldReading(serial);
  const listed = new Map(controls.flatMap(({ el, face, isExtra }, at) => (isExtra ? [] : [[face, at], [el, at]])));
  const known = closest(node, (other) => listed.has(other) || (tagOf(other) === 'label' && listed.has(other.control)));
  // A field or a button that came after the reading, or still fades in, is not the pane around it.
  const own = known && !matches(known, `${NATIVE_CONTROLS}, label, [role]`) && closest(node, (other) => other === known || matches(other, NATIVE_CONTROLS));
  if (own && own !== known) return ownPositionOf(serial, own);
  return known ? (listed.get(known) ?? listed.get(known.control)) : ownPositionOf(serial, node);
}

/** The position of this very node, even if it lies within a listed element. */
function ownPositionOf(serial, node) {
  const held = heldReading(serial).controls.findIndex(({ el }) => el === node);
  return held < 0 ? hold(serial, { el: node }) : held;
}

/** What a click at a point reaches and, if that is a frame, the point within it. Nothing changes. */
function hitAt(serial, point) {
  if (!(point.x >= 0 && point.y >= 0 && point.x < innerWidth && point.y < innerHeight)) return null;
  const hit = elementAt(point.x, point.y) ?? document.documentElement;
  const position = positionOf(serial, hit);
  const frame = heldReading(serial).walk.frames.findIndex(({ el }) => el === hit);
  const origin = frame < 0 ? null : contentOrigin(hit);
  const inner = origin && { x: (point.x - origin.x) / origin.scale, y: (point.y - origin.y) / origin.scale };
  return { position, offset: offsetOn(heldReading(serial).controls[position], point), frame, inner };
}

/** Scroll each pane around the control, and then the page, so that its offset is in the middle. */
function centreOffset(control, offset) {
  for (let pane = parentOf(control.face); pane && pane !== document.documentElement; pane = parentOf(pane)) {
    if (!/auto|scroll/.test(getComputedStyle(pane).overflow) || pane === document.scrollingElement) continue;
    const [{ x, y }, { left, top, width, height }] = [spotAt(control, offset), rectOf(pane)];
    pane.scrollBy({ left: x - left - width / 2, top: y - top - height / 2, behavior: 'instant' });
  }
  const { x, y } = spotAt(control, offset);
  scrollBy({ left: x - innerWidth / 2, top: y - innerHeight / 2, behavior: 'instant' });
}

function openSpotAt(control, offset) {
  const spot = spotAt(control, offset);
  return reaches(elementAt(spot.x, spot.y), control) ? spot : null;
}

/** As `expose`, for one place on the control. */
async function exposeOffset(control, isFramed, offset) {
  if (isFramed) Element.prototype.scrollIntoView.call(control.face, { block: 'nearest', inline: 'nearest', behavior: 'instant' });
  else if (openSpotAt(control, offset)) return spotAt(control, offset);
  if (!openSpotAt(control, offset)) {
    if (matches(control.el, PLAIN_CONTROLS)) return expose(control, isFramed);
    centreOffset(control, offset);
  }
  await nextFrame();
  if (isFramed) await nextFrame();
  const spot = spotAt(control, offset);
  const hit = elementAt(spot.x, spot.y);
  if (reaches(hit, control)) return spot;
  const { width, height } = rectOf(control.face);
  const isBeyond = offset[0] < 0 || offset[1] < 0 || offset[0] > width || offset[1] > height;
  const size = `measures ${Math.round(width)} × ${Math.round(height)}, so the offset (${offset.join(', ')}) is not on it`;
  throw Object.assign(new Refusal(isBeyond ? size : hit ? `is covered by ${nameForPeople(hit)}` : 'cannot be brought into view'), { mayPass: true });
}

/** Where to drag to, or null if that is out of view. What is being dragged may cover it by now. */
async function dropSpot(reference, offset, mayScroll) {
  const shown = heldReading(reference[0]).controls[reference[1]];
  const control = shown.face.isConnected ? shown : resolve(reference);
  if (mayScroll) {
    if (offset) centreOffset(control, offset);
    else bringIntoView(control.face, 'center');
    await nextFrame();
    return offset ? spotAt(control, offset) : (spotsOn(control)[0] ?? null);
  }
  return offset ? openSpotAt(control, offset) : (spotsOn(control).find(({ x, y }) => reaches(elementAt(x, y), control)) ?? null);
}

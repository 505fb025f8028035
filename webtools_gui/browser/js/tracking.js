// Where the elements of a reading are now, for the boxes over the live picture: see screencast.py.

function isInItsPanes({ node, face }, rect, clips) {
  if (!node.parent.clip || node.style.position === 'fixed') return true;
  const point = centreOf(rect);
  return !closest(parentOf(face), (el) => clips.has(el) && !holdsPoint(rectOf(el), point));
}

const holdsPoint = ({ left, top, right, bottom }, [x, y]) => x >= left && x <= right && y >= top && y <= bottom;
const boxOf = ({ x, y, width, height }) => [x, y, width, height].map(Math.round);

function rectNow({ el, face }) {
  return tagOf(el) === 'area' ? areaRectOf(el, face) : tagOf(el) === 'audio' ? playButtonOf(el) : drawnRectOf(face);
}

/** The boxes of those in view by their positions, of the frames, and of the secrets that show. */
function track(serial, secrets) {
  const reading = heldReading(serial);
  const clips = new Set(reading.walk.clips);
  const boxes = reading.controls.flatMap((control, position) => {
    if (control.isExtra || !control.face.isConnected) return [];
    const rect = rectNow(control);
    return rect.width && isInViewport(rect) && isRendered(control.face) && isInItsPanes(control, rect, clips) ? [[position, boxOf(rect)]] : [];
  });
  return {
    boxes,
    frames: reading.walk.frames.map(({ el }) => boxOf({ ...contentOrigin(el), width: el.clientWidth, height: el.clientHeight })),
    secrets: secrets ? secretBoxes(secrets) : [],
    changed: hasChangedSince(reading),
  };
}

// Readings of the document, and the way back from a snapshot's element to the live one.

// Only the reading that the caller holds and the newest are kept, so nothing piles up.
const readings = new Map();
const frameIds = new WeakMap();
const editions = new Map();
let latest = null;
let toProbe = [];

function survey(walk = new Walk()) {
  const [found, behindModal] = controlsOf(walk, null);
  const controls = found.filter(({ node }) => node.kind !== 'frame');
  const forms = new Map();
  for (const control of controls) Object.assign(control, { walk, facts: describe(walk, control, forms) });
  captionFields(walk, controls);
  placeControls(walk, controls);
  for (const root of walk.roots) watchChanges(root);
  latest = { walk, found, controls, behindModal, forms: forms.size };
  markClean(latest);
  return latest;
}

function describeFrame({ walk, found }, node) {
  const { el } = node;
  const place = found.findIndex((control) => control.node === node);
  const { x, y } = contentOrigin(el);
  return {
    id: frameIds.get(el),
    name: tidy(attr(el, 'title') ?? attr(el, 'aria-label') ?? attr(el, 'name') ?? attr(el, 'id'), 60),
    label: labelOf(walk, replacedField(node)),
    box: [x, y, el.clientWidth, el.clientHeight].map(Math.round),
    operable: place >= 0,
    after: found.slice(0, Math.max(place, 0)).filter((control) => control.facts).length,
  };
}

/** How many lines are as they were at the beginning and at the end, and those between. */
function changedLines(before, after) {
  const [old, lines] = [before.split('\n'), after.split('\n')];
  const most = Math.min(old.length, lines.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === lines[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === lines.at(-1 - tail)) tail++;
  return { head, tail, between: lines.slice(head, lines.length - tail) };
}

/** Sending a long part costs a third of a look, so one that the caller has in this very edition is left out. */
function unlessKnown(known, parts) {
  const answer = { editions: {} };
  for (const [name, part] of Object.entries(parts)) {
    const json = typeof part === 'string' ? part : JSON.stringify(part);
    const earlier = editions.get(name) ?? { number: 0 };
    const number = earlier.number + (earlier.json !== json);
    editions.set(name, { json, number });
    answer.editions[name] = number;
    if (known[name] === number) continue;
    answer[name] = json === part && known[name] === earlier.number ? changedLines(earlier.json, part) : part;
  }
  return answer;
}

/** Have the browser work out what is pending, so that its counts of style and layout passes are up to date. */
const layOut = () => void (document.documentElement && rectOf(document.documentElement));

/** The last walk, if it is still true: nothing was styled, laid out, written, scrolled or given a listener since. */
function unchangedWalk(passes) {
  const walk = latest?.walk;
  if (!passes || walk?.passes !== passes || hasChangedSince(latest) || walk.place !== placeOf(walk)) return undefined;
  if ([...walk.suspects].some((el) => closedRoots.has(el) || !probed.has(el))) return undefined;
  if (askHooks('same?') || animations().some(({ playState }) => playState === 'running')) return undefined;
  walk.suspects.clear();
  return walk;
}

const placeOf = ({ clips }) => [location.href, scrollX, scrollY, ...clips.flatMap((el) => [el.scrollLeft, el.scrollTop])].join();

/** `passes` are the browser's counts of its style and layout passes, if the caller has asked for them. */
function read(serial, heldSerial, knownEditions, passes) {
  isWalking = true;
  const reading = survey(unchangedWalk(passes));
  isWalking = false;
  Object.assign(reading.walk, { passes, place: placeOf(reading.walk) });
  for (const old of readings.keys()) if (old !== heldSerial) readings.delete(old);
  readings.set(serial, reading);
  const { walk, controls } = reading;
  toProbe = [...walk.suspects, ...walk.frames.map(({ el }) => el).filter((el) => !frameIds.has(el))];
  const [arrival] = performance.getEntriesByType('navigation');
  const isErrorPage = location.protocol === 'chrome-error:';
  return {
    url: isErrorPage ? arrival.name : location.href,
    created: performance.timeOrigin,
    status: location.protocol === 'about:' ? 0 : (arrival?.responseStatus ?? 0),
    title: tidy(titleOf(document)),
    ...unlessKnown(knownEditions, { html: (walk.html ??= walk.outline.toString()), elements: controls.map(({ facts }) => facts) }),
    frames: walk.frames.map((node) => describeFrame(reading, node)),
    forms: reading.forms,
    viewport: [innerWidth, innerHeight],
    more: Boolean(scrollerFor(reading, 1)),
    gone: takeGoneAnnouncements(walk),
    behind_modal: reading.behindModal,
    cut: walk.isCut || !askHooks('whole?'),
    nodes: walk.count,
    is_pdf: document.contentType === 'application/pdf',
    to_probe: toProbe.length,
  };
}

/** The document's own bytes in base64, from the cache if they are there. Null if they are too many or gone. */
async function ownFile(mostBytes) {
  const stop = new AbortController();
  try {
    const reply = await fetch(location.href, { cache: 'force-cache', signal: AbortSignal.any([stop.signal, AbortSignal.timeout(10_000)]) });
    if (!reply.ok || Number(reply.headers.get('content-length')) > mostBytes) return null;
    const file = await reply.blob();
    if (file.size > mostBytes) return null;
    const reader = new FileReader();
    await new Promise((resolve) => ((reader.onloadend = resolve), reader.readAsDataURL(file)));
    return String(reader.result).split(',').at(-1);
  } catch {
    return null;
  } finally {
    stop.abort();
  }
}

// Only the DevTools protocol can look into a closed root or name a frame: see `World.probe`.
const nodesToProbe = () => toProbe;

function noteProbed(ids) {
  toProbe.forEach((el, at) => (ids[at] ? frameIds.set(el, ids[at]) : probed.add(el)));
  toProbe = [];
}

function adoptRoot(root) {
  closedRoots.set(root.host, root);
  closedRootList.push(new WeakRef(root));
}

function heldReading(serial) {
  if (!readings.has(serial)) throw new Refusal('is gone: the page has been replaced since the snapshot');
  return readings.get(serial);
}

/** Make something that no snapshot lists, such as an option, addressable like an element. */
function hold(serial, control) {
  return heldReading(serial).controls.push({ face: control.el, isExtra: true, ...control }) - 1;
}

/** The live control for an element of a snapshot: the same node, or the same thing drawn again. */
function resolve([serial, position]) {
  const reading = heldReading(serial);
  const shown = reading.controls[position];
  if (shown.isExtra) {
    if (!shown.el.isConnected) throw new Refusal('is gone from the page');
    return shown;
  }
  if (reading === latest && !hasChangedSince(reading) && isRendered(shown.face)) return shown;
  const { controls } = survey();
  const same = controls.filter((control) => isSameThing(shown, control));
  const itself = same.find(({ el }) => el === shown.el);
  if (itself) return itself;
  // A control that the snapshot listed beside it is its twin, and never its new self.
  const others = new Set(shown.group.map(({ el }) => el));
  const redrawn = same.filter(({ el }) => !others.has(el) || !shown.isAmbiguous);
  if (redrawn.length === 1 && !shown.isAmbiguous) return redrawn[0];
  if (redrawn.length && leadsSomewhere(shown.facts)) return redrawn[0];
  const now = controls.find(({ el }) => el === shown.el);
  if (now) {
    const place = now.lines.length ? ` in ${quoted(now.lines.slice(0, 3).join(' · '))}` : '';
    throw new Refusal(`has changed since the snapshot: it is now ${quoted(now.facts.text)}${place}`);
  }
  if (redrawn.length) throw new Refusal(`was drawn again, and ${redrawn.length} elements now look like it`);
  if (!shown.el.isConnected) throw new Refusal('is gone from the page');
  const cover = isRendered(shown.face) && coverOf(shown);
  throw new Refusal(cover ? `is covered by ${cover}` : 'is no longer visible');
}

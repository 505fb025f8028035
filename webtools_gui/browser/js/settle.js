// Knowing when the document has changed, and when it has answered an operation.

const LONGEST_ANIMATION_MS = 1000;
const POLL_MS = 4;
// An animation of these alone changes nothing that a snapshot says.
const PAINT = /color|shadow|outline|border|background|fill|stroke|filter|decoration|^(offset|computedOffset|easing|composite)$/i;

let cleanReading = null;
/** @type {(value?: unknown) => void} */
let wake = () => {};
let lastScroll = 0;
let earlierAnimations = new WeakSet();
let downloadAsked = false;
let firstFrame = null;
const watched = new WeakSet();
const typedInto = new WeakSet();

const noteChange = () => {
  cleanReading = null;
  wake();
};
const changes = new MutationObserver(noteChange);

window.navigation?.addEventListener('navigate', ({ downloadRequest }) => (downloadAsked ||= downloadRequest !== null));

function watchChanges(root) {
  if (watched.has(root)) return;
  watched.add(root);
  changes.observe(root, { subtree: true, childList: true, characterData: true, attributes: true });
  root.addEventListener('input', (event) => typedInto.add(event.target), true);
  root.addEventListener('scroll', () => (lastScroll = performance.now()), { capture: true, passive: true });
}

function markClean(reading) {
  changes.takeRecords();
  cleanReading = reading;
}

function hasChangedSince(reading) {
  return changes.takeRecords().length > 0 ? (noteChange(), true) : cleanReading !== reading;
}

const nextChange = (limitMs) => Promise.race([pause(limitMs), new Promise((resolve) => (wake = resolve))]);

const animations = () => (latest?.walk.roots ?? [document]).flatMap((root) => root.getAnimations());

function isWorthWaitingFor(animation) {
  if (earlierAnimations.has(animation) || animation.playState !== 'running') return false;
  if (!(animation.effect?.getComputedTiming().endTime <= LONGEST_ANIMATION_MS)) return false;
  return animation.effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => !PAINT.test(property)));
}

/** From here on, new work is the operation's; what was under way is background. */
async function begin() {
  await firstFrame; // until then, the browser drops input
  askHooks('begin');
  watchAnnouncements();
  downloadAsked = false;
  earlierAnimations = new WeakSet(animations());
}

/** Gives the number of its elements. */
async function parsed() {
  if (document.readyState === 'loading') await new Promise((resolve) => document.addEventListener('readystatechange', resolve, { once: true }));
  return Document.prototype.getElementsByTagName.call(document, '*').length;
}

async function settle(capMs) {
  const quiet = await workDone(capMs);
  const download = downloadAsked;
  downloadAsked = false;
  return { quiet, download };
}

/** Whether drawing a new document could start nothing. Its first frame is most of the time that a small page takes. */
function isStill() {
  const mayScroll = location.hash || scrollY || performance.getEntriesByType('navigation')[0]?.type !== 'navigate';
  return !askHooks('blind?') && !mayScroll && !animations().length && !document.querySelector('[autofocus], [loading=lazy]');
}

/** Wait for the work that began with the operation, or with the document. False if `capMs` ran out first. */
async function workDone(capMs) {
  const began = performance.now();
  const elapsed = () => performance.now() - began;
  const isScrolling = () => performance.now() - lastScroll < 30 && elapsed() < LONGEST_ANIMATION_MS;
  const isLoading = () => document.readyState !== 'complete' && !latest;
  const isBusy = () => isLoading() || !askHooks('idle?') || isScrolling() || animations().some(isWorthWaitingFor);
  do {
    while (isBusy()) {
      if (elapsed() > capMs) return false;
      await pause(POLL_MS);
    }
    const frame = nextFrame();
    if (!latest && isStill()) {
      firstFrame = frame;
      await scheduler.postTask(() => {}, { priority: 'user-visible' });
    } else {
      await frame;
    }
  } while (isBusy());
  return true;
}

// What alerts and live regions say during an operation. A toast may be gone before the page is read.

const LIVE_REGION = '[role=alert], [role=status], [role=alertdialog], [role=log], [aria-live=polite], [aria-live=assertive], output';
const MOST_ANNOUNCED = 5;

let announced = new Set();
let saidBefore = new Set();
let shownBefore = new Set();
const sayingOf = (region) => (region.isConnected && isRendered(region) ? tidy(markedText(region)) : '');
const regionsIn = (root) => [...(root instanceof Element ? Element.prototype.querySelectorAll.call(root, LIVE_REGION) : root.querySelectorAll(LIVE_REGION))];

/** A toast may wait in the page with its words, transparent or beyond the viewport's edge. */
function isShowing(region) {
  if (!checkVisibility(region, { opacityProperty: true })) return false;
  return isInViewport(rectOf(region)) || !closest(region, (node) => styleOf(node).position === 'fixed');
}

const regionChanges = new MutationObserver((records) => {
  const changed = new Set(records.map(({ target }) => (target instanceof Element ? target : target.parentElement)));
  const shown = records.flatMap(({ type, target, addedNodes }) => (type === 'attributes' ? [target] : [...addedNodes])).filter((node) => node instanceof Element);
  const around = [...changed, ...shown].map((el) => el && Element.prototype.closest.call(el, LIVE_REGION));
  for (const region of new Set([...around, ...[...new Set(shown)].flatMap(regionsIn)])) {
    const text = region && sayingOf(region);
    if (text && (!saidBefore.has(text) || (!shownBefore.has(text) && isShowing(region)))) announced.add(text);
  }
});

function watchAnnouncements() {
  const roots = latest?.walk.roots ?? [document];
  const regions = roots.flatMap(regionsIn);
  announced = new Set();
  saidBefore = new Set(regions.map(sayingOf));
  shownBefore = new Set(regions.filter(isShowing).map(sayingOf));
  for (const root of roots) regionChanges.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter: ['class', 'style', 'hidden', 'open'] });
}

/** The last few that no region says now. The same words elsewhere on the page are not the message. */
function takeGoneAnnouncements(walk) {
  const bare = (text) => text.replace(/\s/g, '').toLowerCase();
  const shown = announced.size ? walk.roots.flatMap(regionsIn).filter(isShowing).map(sayingOf).map(bare) : [];
  const gone = [...announced].filter((text) => !shown.some((saying) => saying.includes(bare(text))));
  regionChanges.disconnect();
  announced = new Set();
  return gone.slice(-MOST_ANNOUNCED);
}

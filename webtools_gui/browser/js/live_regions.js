// What alerts and live regions say during an operation. A toast may be gone before the page is read.

const LIVE_REGION = '[role=alert], [role=status], [role=alertdialog], [role=log], [aria-live=polite], [aria-live=assertive], output';
const MOST_ANNOUNCED = 5;

let announced = new Set();
let saidBefore = new Set();
const sayingOf = (region) => (region.isConnected && isRendered(region) ? tidy(region.innerText) : '');
const regionsIn = (root) => [...Element.prototype.querySelectorAll.call(root, LIVE_REGION)];

const regionChanges = new MutationObserver((records) => {
  const changed = new Set(records.map(({ target }) => (target instanceof Element ? target : target.parentElement)));
  const shown = records.flatMap(({ type, target, addedNodes }) => (type === 'attributes' ? [target] : [...addedNodes])).filter((node) => node instanceof Element);
  const around = [...changed, ...shown].map((el) => el && Element.prototype.closest.call(el, LIVE_REGION));
  for (const region of new Set([...around, ...[...new Set(shown)].flatMap(regionsIn)])) {
    const text = region && sayingOf(region);
    if (text && !saidBefore.has(text)) announced.add(text);
  }
});

function watchAnnouncements() {
  const roots = latest?.walk.roots ?? [document];
  announced = new Set();
  saidBefore = new Set(roots.flatMap((root) => [...root.querySelectorAll(LIVE_REGION)]).map(sayingOf));
  for (const root of roots) regionChanges.observe(root, { subtree: true, childList: true, characterData: true, attributeFilter: ['class', 'style', 'hidden', 'open'] });
}

/** The last few that the walk does not show. */
function takeGoneAnnouncements(walk) {
  const bare = (text) => text.replace(/\s/g, '').toLowerCase();
  const shown = announced.size ? bare(walk.texts.join('')) : '';
  const gone = [...announced].filter((text) => !shown.includes(bare(text)));
  regionChanges.disconnect();
  announced = new Set();
  return gone.slice(-MOST_ANNOUNCED);
}

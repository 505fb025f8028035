// Finding what a scroll should move.

const SIDEWAYS_SLACK = 20; // a layout often overflows by a scroll bar's width
const canScroll = (el, style) => /auto|scroll/.test(style.overflowY) && el.scrollHeight > el.clientHeight + 1;
const canScrollSideways = (el, style) => /auto|scroll/.test(style.overflowX) && el.scrollWidth > el.clientWidth + SIDEWAYS_SLACK;
const roomIn = (el, direction) => (direction > 0 ? el.scrollHeight - el.clientHeight - Math.max(el.scrollTop, 0) : el.scrollTop) > 1;

function pageScrolls() {
  const { overflowY } = getComputedStyle(document.documentElement);
  const overflow = overflowY === 'visible' && document.body ? getComputedStyle(document.body).overflowY : overflowY;
  return !/hidden|clip/.test(overflow) && (document.scrollingElement?.scrollHeight ?? 0) > innerHeight + 1;
}

/** The page, or else the pane that holds the content: the largest that is in view and in front. */
function scrollerFor({ walk, behindModal }, direction) {
  const viewport = new DOMRect(0, 0, innerWidth, innerHeight);
  const page = pageScrolls() ? [document.scrollingElement] : [];
  const bodyPane = document.body && document.body !== page[0] && canScroll(document.body, getComputedStyle(document.body));
  const panes = [...walk.panes, ...(bodyPane ? [document.body] : [])]
    .filter((el) => tagOf(el) !== 'textarea' && tagOf(el) !== 'select')
    .map((el) => ({ el, seen: intersect(rectOf(el), viewport) }))
    .map(({ el, seen }) => ({ el, seen, area: Math.max(seen.right - seen.left, 0) * Math.max(seen.bottom - seen.top, 0) }))
    .filter(({ el, seen, area }) => area > 0 && (!behindModal || isWithin(elementAt(...centreOf(seen)), el)))
    .sort((a, b) => b.area - a.area);
  // A sidebar is not the content, so beside a page or a larger pane that scrolls, only a large pane counts.
  const isMain = ({ area }, at) => area >= innerWidth * innerHeight * 0.3 || (at === 0 && (behindModal || !page.length));
  const main = panes.filter(isMain).map(({ el }) => el);
  return (behindModal ? [...main, ...page] : [...page, ...main]).find((el) => roomIn(el, direction));
}

/** A pane that scrolls only sideways goes on in the direction in which it is read. */
function scrollSideways(pane, direction) {
  const { scrollLeft } = pane;
  pane.scrollBy({ left: (styleOf(pane).direction === 'rtl' ? -direction : direction) * pane.clientWidth, behavior: 'instant' });
  return pane.scrollLeft !== scrollLeft;
}

/** Scroll by one screen, in the pane around `reference` if there is one. False if nothing could move. */
function scroll(direction, reference) {
  const named = reference && resolve(reference).face;
  if (named && canScrollSideways(named, styleOf(named)) && !canScroll(named, styleOf(named))) return scrollSideways(named, direction);
  const around = reference && closest(resolve(reference).face, (el) => el !== document.documentElement && canScroll(el, getComputedStyle(el)));
  const scroller = around || scrollerFor(survey(), direction);
  if (!scroller || !roomIn(scroller, direction)) return false;
  scroller.scrollBy({ top: direction * Math.min(scroller.clientHeight, innerHeight), behavior: 'instant' });
  return true;
}

/** The wheel scrolls on another thread, and the document hears of it a frame or two later. */
async function scrollReported() {
  for (let frames = 0; frames < 3; frames++) await nextFrame();
}

const scrollPosition = () => [Math.round(scrollX), Math.round(scrollY)];
const scrollToPosition = ([left, top]) => scrollTo({ left, top, behavior: 'instant' });

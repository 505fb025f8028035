// Numbers whose meaning is in how they are drawn: raised digits, and prices that are struck out.

const STARTS_NUMBER = /^[-−+]?\d/;
const STARTS_VARIABLE = /^[-−]?\p{L}(?!\p{L})/u; // as in 2ⁿ, and unlike the "st" of 1st
const DIGIT = /\d/;
const PRICE = /\p{Sc} ?\d|\d\s?\p{Sc}/u;
const LEAST_SHIFT = 0.12; // of a line's height
const THICKEST_STROKE = 3;

const holderOf = (source) => (source instanceof Element ? source : (source.parentElement ?? source.parentNode.host));
const asStruck = (text) => (DIGIT.test(text) ? text.replace(/\S(.*\S)?/s, '~~$&~~') : text);

/** Words without our marks, as a locator must have them. The page may have written such signs itself. */
function unmarked(text) {
  const bare = text.replace(/~~|(?<=\d~*)\^/g, '');
  return bare === text || textContentOf(document.documentElement).includes(text) ? text : bare;
}

/** What to put before a text that follows a digit directly. */
function markAfterDigit(earlier, source, text) {
  if (STARTS_NUMBER.test(text)) return markOfShift(earlier, source);
  return STARTS_VARIABLE.test(text) ? markOfShift(earlier, source).trim() : '';
}

/** Digits that are drawn higher or lower than those before them are not of the same number: 10⁶ is no 106. */
function markOfShift(earlier, source) {
  // The font moves these, and their boxes stay on the line.
  const [was, is] = [earlier, source].map((node) => styleOf(holderOf(node)).fontVariantPosition);
  if (was !== is) return is === 'super' ? '^' : ' ';
  const range = new Range();
  const [before, after] = [earlier, source].map((node) => (range.selectNodeContents(node), [...range.getClientRects()]));
  const [last, first] = [before.at(-1), after[0]];
  if (!last || !first || first.top > last.bottom || first.bottom < last.top) return '';
  const baseline = ({ top, height }) => top + height * 0.8;
  const rise = (baseline(last) - baseline(first)) / Math.max(last.height, first.height);
  return Math.abs(rise) < LEAST_SHIFT ? '' : rise > 0 && first.height <= last.height ? '^' : ' ';
}

/** Whether a pseudo-element is a thin line across the middle of its element. */
function isStroke(el, pseudo) {
  const line = getComputedStyle(el, pseudo);
  if (line.content === 'none' || line.display === 'none' || line.position !== 'absolute') return false;
  const { width, height } = rectOf(el);
  const [top, bottom] = [parseFloat(line.top), parseFloat(line.bottom)];
  const isPainted = line.backgroundColor !== 'rgba(0, 0, 0, 0)' || parseFloat(line.borderTopWidth) + parseFloat(line.borderBottomWidth) > 0;
  const isAcross = parseFloat(line.width) > width * 0.8 && Math.min(top, bottom) > height * 0.25;
  return isPainted && isAcross && parseFloat(line.height) <= THICKEST_STROKE;
}

function isStruckOut(text, el, style) {
  if (style.webkitTextDecorationsInEffect.includes('line-through')) return true;
  return PRICE.test(text) && style.position === 'relative' && (isStroke(el, '::before') || isStroke(el, '::after'));
}

/** An element's `innerText`, with the marks that a walk gives its numbers. */
function markedText(el) {
  let [done, rest, digitsBefore] = ['', tidy(el.innerText, 1000), /** @type {Node | null} */ (null)];
  const texts = document.createTreeWalker(el, NodeFilter.SHOW_TEXT);
  for (let source; (digitsBefore || DIGIT.test(rest)) && (source = texts.nextNode()); ) {
    const [own, holder] = [tidy(source.nodeValue), holderOf(source)];
    const at = own && isRendered(holder) ? rest.toLowerCase().indexOf(own.toLowerCase()) : -1;
    if (at < 0) continue;
    const mark = digitsBefore && at === 0 ? markAfterDigit(digitsBefore, source, own) : '';
    const shown = mark + rest.slice(at, at + own.length);
    done += rest.slice(0, at) + (isStruckOut(own, holder, styleOf(holder)) ? asStruck(shown) : shown);
    rest = rest.slice(at + own.length);
    digitsBefore = DIGIT.test(own.slice(-1)) ? source : null;
  }
  return done + rest;
}

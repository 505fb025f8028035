// Naming a control that has no words.

const PRIVATE_USE = /[\ue000-\uf8ff]/g; // icon fonts
const TOOLTIP_ATTRIBUTE = /(?:title|tooltip|-tip|tippy|hint|balloon)(?:-(?:content|text|message))?$/;
const TOOLTIP_SETTING = /^(?:true|false|top|bottom|left|right|auto|[#.{].*)$/s;
const LONGEST_TOOLTIP = 40;
const ICON_CLASS = /(?:^|[ #])(?:fa|bi|icon|mdi|lucide|glyphicon|ti|pi)-(?!solid|regular|light|fw|lg|sm|only|button)([a-z][\w-]*)/;
const EMPTY_CLASS = /^(?:ui-)?(?:icon|button|btn|control|action|small|large)s?$|^btn-/;

function drawnText(el, pseudo) {
  const { content } = getComputedStyle(el, pseudo);
  const strings = content.replace(/url\(".*?"\)/g, '').split('" / "').at(-1) ?? '';
  return content.includes('"') ? strings.replace(/^"|"$/g, '').replace(/\\(.)/g, '$1').replace(PRIVATE_USE, '') : '';
}

/** The words of a label or a heading that has no text: its picture's, or those that CSS draws. */
function picturedText(el) {
  const picture = matches(el, 'img') ? el : find(el, 'img[alt], [role=img][aria-label], svg[aria-label]');
  const texts = [picture && (attr(picture, 'aria-label') ?? attr(picture, 'alt')), drawnText(el, '::before'), drawnText(el, '::after')];
  return tidy(texts.find((text) => /\p{L}{2}/u.test(text ?? '')));
}

/** A tooltip library moves `title` into an attribute of its own, or into an element that is hidden until a hover. */
function tooltipOf(el) {
  const written = attributeNamesOf(el).filter((name) => TOOLTIP_ATTRIBUTE.test(name)).map((name) => tidy(attr(el, name).replace(/<[^>]*>/g, ' ')));
  const tips = [...referencedBy(el, 'aria-describedby'), ...referencedBy(el, 'data-tooltip-target'), find(el, '[role=tooltip], [class*=tooltip]')];
  return tidy(attr(el, 'title')) || tidy(attr(el, 'aria-description')) || written.find((text) => text && !TOOLTIP_SETTING.test(text)) || tidy(tips.find(Boolean)?.textContent);
}

/** A tooltip made with CSS alone: a few hidden words that share a wrapper with the control, and with nothing else. */
function tooltipBeside(el) {
  const other = parentOf(el)?.childElementCount === 2 && (el.nextElementSibling ?? el.previousElementSibling);
  if (!other || !matches(other, 'span, div, p') || isPlainlyVisible(other) || find(other, 'a, button, input, li, [role]')) return '';
  return tidy(other.textContent).length <= LONGEST_TOOLTIP && /\p{L}/u.test(other.textContent) ? tidy(other.textContent) : '';
}

/** The title of the drawing that a `<use>` repeats. */
function symbolTitle(el) {
  const symbol = tagOf(el) === 'use' && el.href.baseVal.startsWith('#') && rootOf(el).getElementById(el.href.baseVal.slice(1));
  return symbol ? (attr(symbol, 'aria-label') ?? find(symbol, 'title')?.textContent) : '';
}

/** An icon that swaps its picture under the pointer has no size until that has come, and a click falls through it. */
const isAwaitingPicture = (el) => styleOf(el).content.startsWith('url') && isRendered(el) && !(rectOf(el).width && rectOf(el).height);

function pictureFile(el) {
  const styles = [styleOf(el), getComputedStyle(el, '::before'), getComputedStyle(el, '::after')];
  const pictures = styles.map(({ content, maskImage, backgroundImage }) => content + maskImage + backgroundImage).join();
  const address = tagOf(el) === 'img' ? el.src : /url\("(.*?)"/.exec(pictures)?.[1];
  return /^https?:[^?]*\/([^/?]+)/.exec(address ?? '')?.[1];
}

/** What its parts are titled, what CSS draws in it, or what its author called it. */
function iconName(el) {
  const parts = [el, ...Element.prototype.querySelectorAll.call(el, '*')].slice(0, 10);
  const first = (read) => parts.reduce((found, part) => found || tidy(read(part)), '');
  const hint = (part) => `${attr(part, 'class')} ${attr(part, 'href') ?? attr(part, 'xlink:href')} ${attr(part, 'data-icon') ? `icon-${attr(part, 'data-icon')}` : ''}`;
  const icon = (part) => ICON_CLASS.exec(hint(part))?.[1] ?? (tagOf(part) === 'use' && /#([a-z][a-z-]{2,})$/.exec(part.href.baseVal)?.[1]);
  const wrapper = parentOf(el);
  const id = tidy(attr(el, 'id'));
  return (
    first((part) => attr(part, 'title') || attr(part, 'aria-label')) ||
    first(tooltipOf) ||
    first(symbolTitle) ||
    (wrapper?.childElementCount === 1 && !tidy(wrapper.innerText) && tooltipOf(wrapper)) ||
    tooltipBeside(el) ||
    first((part) => drawnText(part, '::before') + drawnText(part, '::after')) ||
    tidy(el.innerText?.replace(PRIVATE_USE, '')) ||
    first((part) => icon(part) && `${icon(part)} icon`) ||
    first((part) => tagOf(part) === 'img' && pictureFile(part)) ||
    tidy(attr(el, 'data-testid') ?? attr(el, 'data-action')) ||
    (/[a-z]{3}/i.test(id) && id) ||
    attr(el, 'class')?.split(/\s+/).find((name) => isStableName(name) && /[a-z]{3}/.test(name) && !EMPTY_CLASS.test(name)) ||
    first(pictureFile) ||
    (el instanceof SVGGeometryElement && tidy(attr(el, 'fill'))) ||
    id
  );
}

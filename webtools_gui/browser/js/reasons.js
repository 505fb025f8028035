// Why a node is in the element list, or is not. It asks the code that makes the list, so the two cannot disagree.
// In a reason, `{}` stands for the next of `others`: listed elements, whose numbers only Python knows.

const reason = (kind, text, ...others) => ({ kind, text, others });
const shortName = (el) => nameForPeople(el).replace(/^(.{90}).{4,}$/su, '$1…"').replaceAll('{}', '{ }');
const itOr = (el, other) => (other === el ? 'it' : `${shortName(other)} around it`);

function whyListed({ node, el }) {
  if (node.stands) return `it is the label of ${shortName(el)}, which the page hides and draws in its own way`;
  if (node.kind === DECLARED) return node.role ? `it has the role ${node.role}` : isEditingHost(el) ? 'its text can be edited' : `it is a native <${node.tag}>`;
  if (node.kind === REGION) return node.isSurface ? 'it is worked by points' : node.accepts ? 'something can be dropped on it' : 'it scrolls';
  if (node.drags) return 'it can be dragged';
  if (node.listens) return 'it has a listener for the pointer';
  if (node.isListItem) return 'its list has a listener for the pointer';
  return node.hasPointer ? 'the cursor is a pointer over it' : 'it has a tabindex';
}

function whyHidden(el) {
  const styled = (test) => closest(el, (each) => test(getComputedStyle(each), each));
  if (!el.isConnected) return 'it has been removed from the page';
  if (el.type === 'hidden') return 'it is an input of the type hidden';
  let by = styled((style) => style.display === 'none');
  if (by) return `${itOr(el, by)} has ${attr(by, 'hidden') === null ? 'display: none' : 'the attribute hidden'}`;
  by = closest(parentOf(el), (each) => matches(each, 'details:not([open])') && !isWithin(el, find(each, ':scope > summary')));
  if (by) return `${itOr(el, by)} is closed`;
  by = styled((style, each) => each !== el && style.contentVisibility === 'hidden');
  if (by) return `${itOr(el, by)} has content-visibility: hidden`;
  if (getComputedStyle(el).visibility !== 'visible') {
    by = styled((_, each) => !parentOf(each) || getComputedStyle(parentOf(each)).visibility === 'visible');
    return `${itOr(el, by)} has visibility: hidden`;
  }
  by = styled((style) => style.opacity === '0');
  if (by) return `${itOr(el, by)} has opacity: 0`;
  by = styled((style, each) => style.overflow !== 'visible' && style.display !== 'inline' && !matches(each, 'html, body') && Math.min(rectOf(each).width, rectOf(each).height) <= 1);
  if (by) return `${itOr(el, by)} has no size, and cuts off what is in it`;
  const rect = drawnRectOf(el);
  if (!rect.width || !rect.height) return 'it has no size';
  if (isOffPage(rect) || (styled((style) => style.position === 'fixed') && !isInViewport(rect))) return 'it lies outside the page';
  by = styled((style) => /^rect\((?:[01]px,? ?){4}\)$/.test(style.clip));
  return by ? `${itOr(el, by)} is clipped to nothing` : null;
}

const CLOSED_PARTS = [
  ['dialog, [role$=dialog]', 'a closed dialog'],
  ['details:not([open])', 'a closed <details>'],
  ['[role=menu], [role=listbox], menu, [class*=menu i], [class*=dropdown i]', 'a closed menu'],
  ['[popover]', 'a closed popover'],
  ['[role=tabpanel]', 'a tab that is not shown'],
];

/** For a hidden node: what kind of thing around it is closed, and the control that the markup ties to that. */
function closedPartAround(el) {
  const around = [];
  for (let each = parentOf(el); each && (whyHidden(each) || matches(each, 'details:not([open])')); each = parentOf(each)) around.unshift(each);
  const kindOf = (each) => CLOSED_PARTS.find(([selector]) => matches(each, selector))?.[1];
  const openerOf = (each) => {
    const id = cssString(attr(each, 'id') ?? '');
    const tied = attr(each, 'id') ? [...rootOf(each).querySelectorAll(`[aria-controls~=${id}], [popovertarget=${id}], [commandfor=${id}]`)] : [];
    return [tagOf(each) === 'details' && find(each, ':scope > summary'), ...tied].find((control) => control && !whyHidden(control));
  };
  const opener = around.map(openerOf).find(Boolean);
  return { closed_part: around.map(kindOf).find(Boolean) ?? '', opener: opener ? shortName(opener) : '' };
}

function whyPlain(walk, el, knowsListeners) {
  const role = attr(el, 'role');
  if (matches(el, 'html, body') || GROUP_ROLES.has(role)) return reason('plain', `It only groups other things${role ? ` (role ${role})` : ''}, and a group is not listed.`);
  const lacks = tagOf(el) === 'a' ? 'It is an <a> with no href' : `It is a plain <${tagOf(el)}>`;
  if (!knowsListeners) return reason('plain', `${lacks}, with no control's role, onclick, pointer cursor or tabindex. In another program's browser, listeners that a script adds cannot be seen.`);
  const listener = closest(parentOf(el), (each) => walk.listeners.has(each));
  const above = listener ? ` ${shortName(listener)} around it does listen, and may handle its clicks.` : '';
  return reason('plain', `${lacks}, with no listener of its own, and no control's role, pointer cursor or tabindex.${above}`);
}

/** For a node that the reading does not list. `listed` maps the nodes that it does list to their positions. */
function whyNotListed(el, listed, knowsListeners) {
  const walk = new Walk();
  const flaws = new Map();
  const [controls] = controlsOf(walk, (node, flaw) => flaws.set(node.el, flaw));
  const flaw = flaws.get(el);
  const around = closest(parentOf(el), (each) => listed.has(each) && listed.get(each).node.kind !== REGION);
  const inside = [...new Set([...listed].filter(([each]) => each !== el && isWithin(each, el)).map(([, control]) => control))];
  const isListedNow = controls.some((control) => control.el === el || control.face === el);
  if (matches(el, 'iframe, frame') && isListedNow) return reason('plain', 'It is a frame. The elements in it are listed, and the frame is not.');
  if (isListedNow) return reason('late', 'It appeared or changed after the page was read. It will be listed when the page is read again.');
  if (flaw === 'behind') return reason('covered', `It is covered by ${shortName(walk.modal ?? coveringBackdrop(walk, el))}, which blocks the page.`);
  if (tagOf(el) === 'label' && listed.has(el.control)) return reason('merged', 'It is the label of {}, and gives that field its name.', listed.get(el.control));
  if (flaw === 'label') return reason('merged', 'It labels a field, and gives that field its name.');
  if (around && matches(el, 'option, optgroup')) return reason('merged', 'It is one of the options of {}.', listed.get(around));
  const hidden = whyHidden(el);
  if (hidden) return reason('hidden', `It is hidden: ${hidden}.`);
  const inert = closest(el, (each) => attr(each, 'inert') !== null);
  if (inert) return reason('covered', `Nobody can operate it: ${itOr(el, inert)} is inert.`);
  if (flaw === 'double' && inside.length) return reason('merged', 'It is merged with {} inside it: to a person they are one control.', inside[0]);
  if (around) return reason('merged', 'It is merged into its parent {}, which a click on it reaches.', listed.get(around));
  if (flaw === 'wrapper' && inside.length) return reason('merged', `It only wraps other controls, such as {}, and those are listed in its place.`, inside[0]);
  if (flaw === 'blank') return reason('hidden', 'It has no words, picture or paint, so a person would not see it.');
  if (flaw) return reason('plain', 'It may react to the pointer, but it holds too much to be one control.');
  if (walk.isCut) return reason('plain', 'The page is too large, and was cut before all of it was read.');
  if (walk.candidates.some((node) => node.el === el)) return reason('hidden', 'It is too small to operate, or the page has put it out of sight.');
  return whyPlain(walk, el, knowsListeners);
}

function coveringBackdrop(walk, el) {
  const stack = document.elementsFromPoint(...centreOf(rectOf(el)));
  return (walk.backdrops.find((backdrop) => stack.includes(backdrop.el)) ?? walk.backdrops.at(-1)).el;
}

/** What would stop a click on a listed element. */
function obstaclesOf(control) {
  const hidden = !isRendered(control.face) && whyHidden(control.face);
  if (hidden) return [`It is no longer visible: ${hidden}.`];
  const isInView = spotsOn(control).length && isInItsPanes(control, rectNow(control), new Set(control.walk.clips));
  const cover = isInView && !spotsOn(control).some(({ x, y }) => reaches(elementAt(x, y), control)) && coverOf(control);
  return [
    cover && `It is covered by ${cover}, so a click would not reach it.`,
    !isInView && 'It is scrolled out of view. An operation scrolls to it first.',
    isDisabled(control.el) && 'It is disabled.',
  ].filter(Boolean);
}

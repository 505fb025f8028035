// Proposing locators for an element. Playwright checks them: see targets.py.

const INPUT_ROLES = { __proto__: null, checkbox: 'checkbox', radio: 'radio', range: 'slider', number: 'spinbutton', search: 'searchbox', file: 'button', button: 'button', submit: 'button', reset: 'button', image: 'button' };
const TAG_ROLES = { __proto__: null, a: 'link', button: 'button', textarea: 'textbox', tr: 'row', li: 'listitem', article: 'article', nav: 'navigation', main: 'main', aside: 'complementary', fieldset: 'group', dialog: 'dialog' };

let marks = null;

// Generated names change with every build or page load.
const isStableName = (name) => /^[a-z][\w-]*$/i.test(name ?? '') && !/\d{2}|^(css|sc|jsx|ember|radix|react|mui)-?|[a-z]\d[a-z]|^(active|selected|open|focus|hover|odd|even)/i.test(name);
const cssString = (text) => `"${text.replace(/["\\]/g, '\\$&').replace(/\n/g, '\\a ')}"`;
const css = (value) => ({ Kind: 'Css', Value: value });

function roleOf(el) {
  const tag = tagOf(el);
  if (attr(el, 'role')) return attr(el, 'role').trim().split(' ')[0];
  if (tag === 'select') return el.multiple || el.size > 1 ? 'listbox' : 'combobox';
  return tag === 'input' ? (el.list ? 'combobox' : (INPUT_ROLES[el.type] ?? 'textbox')) : TAG_ROLES[tag];
}

/** Short selectors for an element, which may match others too. */
function selectorsFor(el) {
  const tag = CSS.escape(tagOf(el));
  const having = (name) => (attr(el, name) ? `[${name}=${cssString(attr(el, name))}]` : '');
  const classes = (attr(el, 'class') ?? '').split(/\s+/).filter(isStableName);
  return [
    isStableName(attr(el, 'id')) && `#${attr(el, 'id')}`,
    having('name') && tag + having('name') + (isNativeCheck(el) ? having('value') : ''),
    ...['title', 'aria-label', 'alt', 'for', 'href', 'src'].map((name) => having(name).length < 200 && having(name) && tag + having(name)),
    ...classes.slice(0, 3).map((name) => `${tag}.${name}`),
    tag,
  ].filter(Boolean);
}

const uniqueSelectorFor = (el) => selectorsFor(el).find((selector) => rootOf(el).querySelectorAll(selector).length === 1);

function stepTo(el) {
  const siblings = [...(parentNodeOf(el).querySelectorAll?.(':scope > *') ?? [])].filter((other) => tagOf(other) === tagOf(el));
  return CSS.escape(tagOf(el)) + (siblings.length > 1 ? `:nth-of-type(${siblings.indexOf(el) + 1})` : '');
}

/** The last resort: a path from the nearest ancestor that can be named. */
function pathTo(el) {
  let path = '';
  for (let node = el; ; node = parentNodeOf(node)) {
    const unique = uniqueSelectorFor(node);
    path = (unique ?? stepTo(node)) + path;
    const { host } = rootOf(node);
    if (unique || !(parentNodeOf(node) instanceof Element)) return host ? `${pathTo(host)} ${path}` : path;
    path = ` > ${path}`;
  }
}

/** Ways to name the part of the page in which a control is the only one of its kind. */
function scopesOf(control) {
  const { container, lines, telling, node, group } = control;
  const scopes = [];
  if (container) {
    const role = roleOf(container.el);
    const testId = attr(container.el, 'data-testid');
    const byClass = selectorsFor(container.el).find((selector) => /^[\w-]+(\.|$)/.test(selector));
    const kind = role ? { Kind: 'Role', Value: role } : testId ? { Kind: 'TestId', Value: testId } : css(byClass);
    for (const line of lines.slice(0, telling + 1).slice(-3)) scopes.push({ ...kind, Has: { Kind: 'Text', Value: unmarked(line) } });
  }
  const territory = control.territory ?? territories(group)[group.indexOf(control)];
  for (let above = node.parent; above.el && above.depth >= territory.depth && scopes.length < 6; above = above.parent) {
    const [role, label, selector] = [roleOf(above.el), attr(above.el, 'aria-label'), uniqueSelectorFor(above.el)];
    if (role && label) scopes.push({ Kind: 'Role', Value: role, Name: tidy(label) });
    else if (selector) scopes.push(css(selector));
  }
  return scopes;
}

/** Locators by the element's own words, which match its twins too. */
function locatorsByWords(reference) {
  const control = resolve(reference);
  const { el, face, facts } = control;
  if (tagOf(el) === 'area') return []; // Playwright takes it for hidden, and its words are its image's
  const [role, testId] = [roleOf(el), attr(face, 'data-testid')];
  const isSelf = face === el;
  const [text, name] = [facts.text, control.spoken || facts.text].map((each) => each && unmarked(each));
  return [
    testId && { Kind: 'TestId', Value: testId },
    isSelf && role && text && el.type !== 'password' && { Kind: 'Role', Value: role, Name: name },
    isSelf && text && (el.labels?.length || attr(el, 'aria-label') || attr(el, 'aria-labelledby')) && { Kind: 'Label', Value: name },
    isSelf && attr(el, 'placeholder') && { Kind: 'Placeholder', Value: tidy(attr(el, 'placeholder')) },
    text && (!isSelf || !isNativeField(el)) && !facts.editable && { Kind: 'Text', Value: text },
  ].filter(Boolean);
}

function locatorsOfUnlisted(el) {
  const [testId, text] = [attr(el, 'data-testid'), !firstElementOf(el) && tidy(textContentOf(el))];
  return [testId && { Kind: 'TestId', Value: testId }, text && text.length <= 80 && { Kind: 'Text', Value: text }, css(pathTo(el))].filter(Boolean);
}

function proposeLocators(reference) {
  const control = resolve(reference);
  const { el, face } = control;
  const isInClosedRoot = closest(face, (node) => parentNodeOf(node).mode === 'closed');
  if (isInClosedRoot) return [];
  if (control.isExtra) return locatorsOfUnlisted(el);
  const own = locatorsByWords(reference);
  const inScope = [...own.slice(0, 2), ...(isNativeField(el) && face === el ? [{ Kind: 'Role', Value: roleOf(el) }] : [])];
  const scoped = control.group.length > 1 ? scopesOf(control).flatMap((scope) => inScope.map((locator) => ({ ...locator, Within: scope }))) : [];
  // A twin's own words are unique only by chance, so they are not offered alone.
  const alone = control.twins ? own.filter(({ Kind }) => Kind === 'TestId') : own;
  return [...alone, ...scoped.slice(0, 8), css(pathTo(tagOf(el) === 'area' ? el : face))];
}

/** For a twin that no usual locator reaches. Its row is still named by words, since a position becomes another row's. */
function locatorsInRow(reference) {
  const control = resolve(reference);
  const { container, lines, telling, face, isExtra, isAmbiguous } = control;
  if (isExtra || !container || isAmbiguous || !container.el.contains(face)) return [];
  const steps = [];
  for (let el = face; el !== container.el; el = parentNodeOf(el)) steps.unshift(stepTo(el));
  const named = selectorsFor(face).find((selector) => selector.includes('[name=') && container.el.querySelectorAll(selector).length === 1);
  const inner = [...locatorsByWords(reference).slice(0, 1), css(named ?? steps.join(' > '))];
  // A bare tag also matches what is around the rows.
  const parent = parentNodeOf(container.el);
  const [role, tag] = [roleOf(container.el), CSS.escape(tagOf(container.el))];
  const rows = role ? { Kind: 'Role', Value: role } : css(parent instanceof Element ? `${pathTo(parent)} > ${tag}` : tag);
  // Words that have no element of their own match only loosely.
  const scopes = [false, true].flatMap((Loose) => lines.slice(0, telling).slice(-2).map(unmarked).map((Value) => ({ ...rows, Has: { Kind: 'Text', Value, Loose } })));
  return scopes.flatMap((Within) => inner.map((locator) => ({ ...locator, Within })));
}

/** XPath has no escapes, so words with both kinds of quote give no test. */
function saying(text) {
  const mark = ['"', "'"].find((each) => !text.includes(each));
  return mark && text && text.length <= 80 ? `[normalize-space()=${mark}${text}${mark}]` : '';
}

const stepFor = (el) => (el instanceof HTMLElement && /^[a-z][a-z\d-]*$/.test(tagOf(el)) ? tagOf(el) : '*');

function placesOf(el) {
  const step = stepFor(el);
  const parent = parentNodeOf(el);
  const alike = [...parent.querySelectorAll(parent === document ? 'html' : ':scope > *')].filter((other) => step === '*' || stepFor(other) === step);
  return `${parent === document ? '' : placesOf(parent)}/${step}${alike.length > 1 ? `[${alike.indexOf(el) + 1}]` : ''}`;
}

/** For a huge page, where each of Playwright's own locators takes seconds. The browser itself runs XPath. */
function quickLocators(reference) {
  const control = resolve(reference);
  const { face, container, lines, telling, twins } = control;
  if (rootOf(face) !== document || tagOf(face) === 'area') return [];
  const own = `//${stepFor(face)}${saying(tidy(textContentOf(face)))}`;
  const tests = twins && container ? lines.slice(0, telling).map(unmarked).map(saying).filter(Boolean) : [];
  const scope = tests.length ? `//${stepFor(container.el)}${tests.map((test) => `[.//text()${test}]`).join('')}` : '';
  const [testId, selector] = [attr(face, 'data-testid'), uniqueSelectorFor(face)];
  return [
    testId && { Kind: 'TestId', Value: testId },
    (scope || (!twins && own.includes('['))) && { Kind: 'XPath', Value: scope + own },
    selector && css(selector),
    { Kind: 'XPath', Value: placesOf(face) },
  ].filter(Boolean);
}

/** What a person calls the part of the page around a control. An item that has a heading is a card. */
function containerName({ container, kind, node }) {
  const holder = container ?? (node.row === node ? null : node.row);
  const name = kind ?? (holder ? (PLACE_NAMES[holder.role] ?? PLACE_NAMES[holder.tag] ?? 'card') : '');
  return name === 'item' && node.heading?.from >= holder.from ? 'card' : name;
}

function fingerprintOf(control) {
  const { el, facts, lines, telling, twins, node, walk } = control;
  const { tag, type, role, text, name, placeholder, href } = facts;
  const around = lines.length || !node.row || node.row === node ? lines : linesAround(walk, node.row, node);
  const ownOrigin = href?.startsWith(`${ownAddress().origin}/`);
  return {
    tag, type, role, text, name, placeholder, twins,
    telling: twins ? telling : 0,
    id: attr(el, 'id'),
    test_id: attr(el, 'data-testid'),
    href: ownOrigin ? href.slice(ownAddress().origin.length) : href,
    context: tidy(around.join(' · ')),
    container: containerName(control),
  };
}

const fingerprints = (serial) => heldReading(serial).controls.filter(({ isExtra }) => !isExtra).map(fingerprintOf);
const fingerprint = ([serial, position]) => fingerprintOf(heldReading(serial).controls[position]);
const frameSelector = (serial, number) => pathTo(heldReading(serial).walk.frames[number].el);

// Playwright shows which node a locator matched by sending it an event that nothing else listens for.
function expectMarks(count) {
  marks?.listening.abort();
  const listening = new AbortController();
  marks = { listening, targets: Array.from({ length: count }, (_, at) => collectTargets(`webtools:mark${at}`, listening.signal)) };
}

/** For each mark, the position of the element that it reached. A node that is none of them is held, to give it one. */
function markedPositions(serial, isExact) {
  marks.listening.abort();
  return marks.targets.map(([[, node] = []]) => (node ? (isExact ? ownPositionOf : positionOf)(serial, node) : null));
}

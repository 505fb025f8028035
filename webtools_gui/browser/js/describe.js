// What each control is called, and the state that it is in. The keys are those of `Element` in snapshot.py.

const MASKED = '••••••';
const MAX_OPTIONS = 1000;
const BUTTON_TYPES = words('button submit reset image');
const VALUE_ROLES = words('combobox listbox textbox searchbox slider spinbutton');
const CHECK_ROLES = words('checkbox radio switch menuitemcheckbox menuitemradio');

const isNativeField = (el) => ['select', 'textarea'].includes(tagOf(el)) || (tagOf(el) === 'input' && !BUTTON_TYPES.has(el.type));
const isNativeCheck = (el) => tagOf(el) === 'input' && (el.type === 'checkbox' || el.type === 'radio');
const isSubmitter = (el) => Boolean(el.form) && (el.type === 'submit' || el.type === 'image');
const isDisabled = (el) => matches(el, ':disabled') || Boolean(closest(el, (node) => attr(node, 'aria-disabled') === 'true'));
const isReadOnly = (el) => (el.readOnly === true && !isNativeCheck(el)) || attr(el, 'aria-readonly') === 'true';
const flag = (el, name) => ({ true: true, false: false, mixed: false })[attr(el, name)];

function referencedBy(el, attribute) {
  const root = rootOf(el);
  return (attr(el, attribute) ?? '').split(/\s+/).map((id) => id && root.getElementById(id)).filter(Boolean);
}

const linesOf = (text) => text.split(BREAK).map((line) => tidy(line)).filter(Boolean);

const labelOf = (walk, el) => tidy(walk.labels.get(el)?.map((label) => walk.textOf(label)).join(' '));

/** The field that a widget hid, and stands beside or around in its place. */
function replacedField(node) {
  const isReplaced = (el) => el && isNativeField(el) && el.type !== 'hidden' && !isDressable(el) && !isPlainlyVisible(el);
  const inside = find(node.el, 'select');
  if (isReplaced(inside)) return inside;
  for (let around = node, level = 0; around.el && level < 8; around = around.parent, level++) {
    const field = [around.el.previousElementSibling, around.el.nextElementSibling].find((el) => el instanceof Element && isReplaced(el));
    if (field) return field;
    if (around.parent.tag === 'form' || around.parent.tag === 'body') break;
    // Above a widget, the siblings belong to other fields.
    if (node.role === 'combobox' && rectOf(around.parent.el).height > rectOf(node.el).height + 40) break;
  }
  return null;
}

function nameOf(walk, control, holdsValue) {
  const { node, el, replaced } = control;
  const labels = referencedBy(el, 'aria-labelledby').filter((label) => !holdsValue || !isWithin(label, el));
  const spoken = tidy(labels.map((label) => attr(label, 'aria-label') ?? (markedText(label) || tidy(label.textContent) || picturedText(label))).join(' ')) || tidy(attr(el, 'aria-label'));
  const written = labelOf(walk, el) || (replaced ? labelOf(walk, replaced) : '');
  control.spoken = spoken;
  // Widgets give a field a name of their own, such as "Use the arrow keys", which must not hide its label.
  const [bareSpoken, bareWritten] = [spoken, written].map((text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, ''));
  const isAnother = holdsValue && spoken && written && !bareSpoken.includes(bareWritten) && !bareWritten.includes(bareSpoken);
  if (node.tag === 'audio') return playerName(el, spoken);
  if (spoken || written) return isAnother ? `${written} (${spoken})` : spoken || written;
  if (holdsValue) {
    const host = rootOf(el).host;
    const title = tidy(attr(el, 'title') ?? (host && (attr(host, 'aria-label') ?? attr(host, 'label'))));
    control.wantsCaption = !title;
    return title;
  }
  if (node.kind === REGION && !node.isSurface) return regionName(walk, node);
  if (node.tag === 'input') return tidy(attr(el, 'value') ?? attr(el, 'alt') ?? { submit: 'Submit', reset: 'Reset' }[el.type]);
  // The words of a tree item are its first line; the rest are its children's.
  const text = node.role === 'treeitem' ? linesOf(walk.textOf(node))[0] : walk.textOf(node);
  const own = tidy(text?.replace(PRIVATE_USE, ''), 200);
  if (!own && walk.backdrops.includes(node)) return 'backdrop';
  control.wantsCaption = !own && CHECK_ROLES.has(node.role);
  if (!own) return iconName(el);
  if (!/[\p{L}\p{N}]/u.test(own) && tooltipOf(el)) return tidy(`${own} ${tooltipOf(el)}`);
  // What CSS adds to a link or an option is an ornament, or a hint that follows the pointer.
  return node.tag === 'a' || node.role === 'option' ? own : tidy(`${drawnText(el, '::before')} ${own} ${drawnText(el, '::after')}`);
}

/** What a field holds, as a person reads it. */
function valueOf(el) {
  const tag = tagOf(el);
  if (tag === 'select') return [...el.selectedOptions].map((option) => option.label).join(', ');
  if (tag === 'input' && el.type === 'file') return [...el.files].map((file) => file.name).join(', ');
  if (tag === 'input' || tag === 'textarea') return el.value;
  const text = attr(el, 'aria-valuetext') ?? attr(el, 'aria-valuenow');
  if (attr(el, 'role') !== 'listbox') return text ?? el.innerText ?? '';
  return [...el.querySelectorAll('[aria-selected=true]')].map((option) => option.innerText).join(', ');
}

function checkedOf(el) {
  // A switch that cancels its input's click keeps the truth in ARIA alone.
  if (isNativeCheck(el)) return (attr(el, 'role') === 'switch' ? flag(el, 'aria-checked') : undefined) ?? el.checked;
  return flag(el, 'aria-checked') ?? flag(el, 'aria-pressed') ?? (CHECK_ROLES.has(attr(el, 'role')) ? false : undefined);
}

function shortHref(href) {
  const { page, site } = view;
  if (href[page.length] === '#' && href.startsWith(page)) return href.slice(page.length);
  if (!/^https?:/.test(href)) return tidy(href, 60);
  return href.startsWith(site) ? href.slice(site.length - 1) : undefined;
}

/** A dressed-up select shows its choice beside an empty input, among its buttons. */
function choiceBeside(walk, node) {
  const box = tidy(node.parent.el.innerText) ? node.parent : node.parent.parent;
  if (!box.el || box.lastCandidate - box.firstCandidate > 6 || rectOf(box.el).height >= 60) return '';
  const buttons = walk.candidates.slice(box.firstCandidate, box.lastCandidate).filter(({ kind }) => kind === DECLARED);
  return buttons.reduce((text, { el }) => text.replace(el.innerText, ''), box.el.innerText ?? '');
}

function describeField(walk, { node, el, replaced }, facts) {
  const { tag } = facts;
  const isList = node.role === 'combobox';
  facts.placeholder = tidy(attr(el, 'placeholder') ?? attr(el, 'aria-placeholder') ?? attr(el, 'data-placeholder')) || undefined;
  // A list's input is read-only just to keep typing out.
  facts.read_only = (isList ? flag(el, 'aria-readonly') : isReadOnly(el)) || undefined;
  facts.required = el.required || flag(el, 'aria-required') || undefined;
  if (isNativeCheck(el)) {
    facts.invalid = matches(el, ':user-invalid') || flag(el, 'aria-invalid') || undefined;
    return;
  }
  let value = replaced?.options && !el.value ? valueOf(replaced) : valueOf(el);
  if (!value && isList && tag === 'input' && !facts.placeholder) value = choiceBeside(walk, node).replace(facts.text, '');
  facts.value = (value && facts.secret ? MASKED : tidy(value, 2000)) || undefined;
  const isWrong = isNativeField(el) && matches(el, value ? ':invalid' : ':user-invalid');
  facts.invalid = isWrong || flag(el, 'aria-invalid') || undefined;
  const options = tag === 'select' ? el.options : (el.list ?? replaced)?.options;
  if (options) facts.options = [...options].filter((option) => !option.hidden).slice(0, MAX_OPTIONS).map((option) => tidy(option.label || option.value));
}

function describe(walk, control, forms) {
  const { node, el, rect } = control;
  const tag = node.stands ? 'input' : node.tag;
  const role = (node.stands ? attr(el, 'role') : node.role) || undefined;
  const editable = (tag !== 'a' && isEditingHost(el)) || undefined;
  const holdsValue = editable || isNativeField(el) || VALUE_ROLES.has(role);
  if (editable || (role === 'combobox' && tag !== 'select')) control.replaced = replacedField(node);
  const facts = { tag, role, editable, text: nameOf(walk, control, holdsValue) };
  facts.secret = (holdsValue && isSecretField(el, facts.text)) || undefined;
  facts.box = [rect.left, rect.top, rect.width, rect.height].map(Math.round);
  facts.clipped = isScrolledOut(control) || undefined;
  facts.disabled = node.isDisabled || (tag !== 'a' && matches(el, ':disabled')) || undefined;
  facts.checked = checkedOf(el);
  facts.multiple = (tag === 'select' ? el.multiple : role === 'listbox' && flag(el, 'aria-multiselectable')) || undefined;
  facts.expanded = tag === 'summary' ? el.parentNode.open : flag(el, 'aria-expanded');
  facts.selected = flag(el, 'aria-selected') || undefined;
  facts.draggable = node.drags || undefined;
  facts.droppable = node.accepts || undefined;
  facts.scrollable = (node.scrolls && !isNativeField(el)) || undefined;
  facts.sideways = (node.scrollsSideways && !isNativeField(el)) || undefined;
  facts.pointable = node.isSurface || (node.drags && (node.cursor.endsWith('resize') || el instanceof SVGElement)) || undefined;
  const address = (tag === 'a' || tag === 'area') && addressOf(el);
  if (address) {
    facts.href = /^(data|javascript):/.test(address) ? tidy(address, 60) : address;
    facts.short_href = shortHref(facts.href);
  } else if (CONTROL_TAGS.has(tag)) {
    if (tag === 'input' || tag === 'button') facts.type = el.type;
    facts.name = tidy(attr(el, 'name')) || undefined;
    facts.submits = isSubmitter(el) || undefined;
    if (el.form && !forms.has(el.form)) forms.set(el.form, forms.size + 1);
    facts.form = forms.get(el.form);
  }
  if (holdsValue) describeField(walk, control, facts);
  return facts;
}

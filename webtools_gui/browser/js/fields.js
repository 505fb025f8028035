// Checking, setting and reading back fields, and submitting their forms.

const PICKED_TYPES = { __proto__: null, date: '2027-03-09', time: '14:30', 'datetime-local': '2027-03-09T14:30', month: '2027-03', week: '2027-W10', color: '#336699', range: null };
const TRUE_WORDS = words('true on yes 1 checked');
const FALSE_WORDS = words('false off no 0 unchecked');

let filling = null;

function validationMessageOf(field) {
  const name = latest.controls.find(({ el }) => el === field)?.facts?.text || attr(field, 'placeholder') || attr(field, 'name');
  return `${name ? `${quoted(name)}: ` : ''}${field.validationMessage}`;
}

function listOptions(labels) {
  const more = labels.length > 40 ? ` and ${labels.length - 40} more` : '';
  return labels.length ? `The options are ${labels.slice(0, 40).map(quoted).join(', ')}${more}` : 'It has no options';
}

/** By text, then by value, and only then in another letter case. */
function matchOption(options, wanted, labelOf, valueOf) {
  const text = tidy(wanted);
  return (
    options.find((option) => tidy(labelOf(option)) === text) ??
    options.find((option) => valueOf(option) === wanted) ??
    options.find((option) => tidy(labelOf(option)).toLowerCase() === text.toLowerCase())
  );
}

/** A number is an option's index. */
function nativeOption(select, wanted) {
  const options = [...select.options].filter((option) => !option.hidden || option.selected);
  const isIndex = typeof wanted === 'number';
  const option = isIndex ? select.options[wanted] : matchOption(options, wanted, ({ label }) => label, ({ value }) => value);
  const name = isIndex ? `at index ${wanted}` : quoted(wanted);
  if (!option) throw new Refusal(`has no option ${name}. ${listOptions(options.map(({ label }) => label))}`);
  if (matches(option, ':disabled')) throw new Refusal(`has the option ${name}, but it is disabled`);
  return option;
}

/** A list that takes several is also given them as it shows them, with commas between. */
function nativeOptions(select, wanted) {
  if (Array.isArray(wanted)) return wanted.map((each) => nativeOption(select, each));
  const isOne = !select.multiple || matchOption([...select.options], wanted, ({ label }) => label, ({ value }) => value);
  return nativeOptions(select, isOne ? [wanted] : wanted.split(', ').filter(Boolean));
}

/** As `planField`, for all the options that a list is to hold. A list of ARIA's also gives those that it holds. */
function planOptions(reference, values) {
  const { el } = resolve(reference);
  const isNative = tagOf(el) === 'select';
  if (!isNative && typeof values[0] === 'number') throw new Refusal('is not a select, so its options have no index');
  const lists = [el, ...referencedBy(el, 'aria-controls'), ...referencedBy(el, 'aria-owns')];
  const takesOne = isNative ? !el.multiple : attr(el, 'role') === 'listbox' && !flag(el, 'aria-multiselectable');
  if (takesOne && values.length !== 1) throw new Refusal('takes exactly one option');
  const plan = planField(reference, isNative ? values : (values[0] ?? ''), true);
  const chosen = lists.flatMap((list) => [...list.querySelectorAll('[role=option][aria-selected=true]')]);
  return { plan, chosen: chosen.map((option) => tidy(attr(option, 'aria-label') ?? option.textContent)) };
}

function checkPicked(el, value) {
  const trial = el.cloneNode();
  trial.value = value;
  const fits = el.type === 'range' ? value.trim() && +trial.value === +value : el.type === 'color' ? trial.value === value.toLowerCase() : trial.value || !value;
  if (fits) return;
  const wanted = el.type === 'range' ? `a number from ${el.min || 0} to ${el.max || 100} in steps of ${el.step || 1}` : `a value such as ${PICKED_TYPES[el.type]}`;
  throw new Refusal(`does not take ${quoted(value)}: it needs ${wanted}`);
}

/** Say how a field is to be given `value`, or refuse. Nothing changes. */
function planField(reference, value, wantsOption) {
  const control = resolve(reference);
  const { el } = control;
  const [tag, role] = [tagOf(el), attr(el, 'role')];
  requireEnabled(control);
  if (tag === 'select') return nativeOptions(el, value), 'native';
  const takesText = isNativeField(el) || el.isContentEditable;
  const opensList = role === 'combobox' || role === 'listbox' || /listbox|menu|true/.test(attr(el, 'aria-haspopup')) || attr(parentOf(el), 'role') === 'combobox';
  if (opensList && (wantsOption || !takesText || el.readOnly)) return 'list';
  if (wantsOption && !el.list) throw new Refusal('is not a select or a list box');
  if (isReadOnly(el)) throw new Refusal('is read-only');
  const checked = checkedOf(el);
  if (checked !== undefined) {
    const word = value.trim().toLowerCase();
    if (!TRUE_WORDS.has(word) && !FALSE_WORDS.has(word)) throw new Refusal(`takes "true" or "false", not ${quoted(value)}`);
    if (checked === TRUE_WORDS.has(word)) return 'keep';
    if (checked && (el.type === 'radio' || role === 'radio')) throw new Refusal('is a radio button: choose another one to clear it');
    return checked ? 'uncheck' : 'check';
  }
  if (el.type === 'file') throw new Refusal('is a file field: use Upload');
  if (tag === 'input' && el.type in PICKED_TYPES) return checkPicked(el, value), 'native';
  if (role === 'slider' && !takesText) {
    const [least, most] = [+(attr(el, 'aria-valuemin') ?? 0), +(attr(el, 'aria-valuemax') ?? 100)];
    if (!value.trim() || !(+value >= least && +value <= most)) throw new Refusal(`needs a number from ${least} to ${most}`);
    return 'slider';
  }
  if (!takesText) throw new Refusal('is not a field that takes text');
  if (el.type === 'number' && value && !Number.isFinite(+value)) throw new Refusal(`takes a number, not ${quoted(value)}`);
  if (el.maxLength >= 0 && value.length > el.maxLength) throw new Refusal(`takes at most ${el.maxLength} characters`);
  if (tag === 'input' && /[\r\n]/.test(value)) throw new Refusal('takes one line of text');
  return el.isContentEditable || isSecretField(el) ? 'paste' : 'type';
}

/** Give a control the keyboard, and remember it for `heldValue`. True if it holds text. */
async function focus(reference) {
  const control = (filling = resolve(reference));
  requireEnabled(control);
  const { el } = control;
  el.focus({ preventScroll: true });
  await pause(0); // masks put in their template, and traps take the focus back, a task later
  if (!el.isConnected) return focus(reference);
  if (!isWithin(rootOf(el).activeElement, el)) throw new Refusal('does not take the keyboard focus');
  return valueOf(el).trim() !== '' || Boolean(el.value) || el.validity?.badInput === true;
}

/** Set a field whose picker is the browser's own, and so out of reach of the pointer. */
function setNatively(value) {
  const { el } = filling;
  let dropped = [];
  if (tagOf(el) === 'select') {
    const chosen = nativeOptions(el, value);
    if (el.multiple && !Array.isArray(value)) dropped = [...el.selectedOptions].filter((option) => !chosen.includes(option)).map(({ label }) => label);
    for (const option of el.options) option.selected = chosen.includes(option);
    value = valueOf(el);
  } else {
    el.value = value;
    value = el.value;
  }
  el.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  el.dispatchEvent(new Event('change', { bubbles: true }));
  return { value, dropped };
}

/** What the field holds once the page has had a frame in which to object. Null if the field has gone. */
async function heldValue(reference) {
  await nextFrame();
  announcements();
  const shown = heldReading(reference[0]).controls[reference[1]];
  const el = shown.el.isConnected ? shown.el : survey().controls.find((control) => isSameThing(shown, control))?.el;
  return el ? { text: String(checkedOf(el) ?? valueOf(el)), secret: isSecretField(el) } : null;
}

async function sliderValue(earlier) {
  const value = () => +attr(filling.el, 'aria-valuenow');
  if (value() === earlier) await nextFrame();
  return value();
}

const isOpenList = (reference) => {
  const { el } = resolve(reference);
  filling = { el, text: el.value ?? '' };
  return attr(el, 'role') === 'listbox' || flag(el, 'aria-expanded') === true;
};

/** Look for an option of the list that `isOpenList` was asked about, scrolling through it if it is virtual. */
async function findOption(serial, wanted) {
  const { el } = filling;
  const seen = new Set();
  const before = new Set(heldReading(serial).controls.filter(({ isExtra }) => !isExtra).map((control) => control.el));
  const isNew = (option) => !before.has(option.el);
  const isPopup = (node) => /absolute|fixed/.test(getComputedStyle(node).position) && !isWithin(el, node);
  // A virtual list may hide its overflow and draw a scroll bar of its own.
  const isPane = (node) =>
    (node === el || !isWithin(el, node)) && getComputedStyle(node).overflowY !== 'visible' && node.scrollHeight > node.clientHeight + 20;
  for (let page = 0; page < 200; page++) {
    const lists = attr(el, 'role') === 'listbox' ? [el] : [...referencedBy(el, 'aria-controls'), ...referencedBy(el, 'aria-owns')];
    const { controls } = survey();
    const all = controls.filter(({ facts }) => /^(option|menuitem|treeitem)/.test(facts.role));
    const owned = all.filter(({ face }) => lists.some((list) => isWithin(face, list)));
    const isOpen = flag(el, 'aria-expanded') === true;
    // A list that names no options of its own: those that came with the click, with a role or without.
    const plain = controls.filter(({ node, face }) => node.kind === GUESSED && node.to > node.from && closest(face, isPopup));
    const choices = [owned, all.filter(isNew), isOpen ? all : [], plain.filter(isNew), isOpen ? plain : []];
    const options = choices.find((found) => found.length) ?? [];
    const option = matchOption(options, wanted, ({ facts }) => facts.text, (control) => attr(control.el, 'data-value') ?? attr(control.el, 'value'));
    if (option?.facts.disabled) throw new Refusal(`has the option ${quoted(wanted)}, but it is disabled`);
    if (option) return { position: hold(serial, option), chosen: option.facts.selected === true && Boolean(closest(option.el, (node) => flag(node, 'aria-multiselectable'))) };
    const known = seen.size;
    for (const { facts } of options) seen.add(facts.text);
    const pane = options.length && closest(options[0].face, isPane);
    if (!pane || (page > 0 && !roomIn(pane, 1)) || (page > 2 && seen.size === known)) break;
    pane.scrollTo({ top: page ? pane.scrollTop + pane.clientHeight : 0, behavior: 'instant' });
    await nextFrame();
    await nextFrame();
  }
  const typedInto = rootOf(el).activeElement;
  const searchable = typedInto && tagOf(typedInto) === 'input' && !typedInto.readOnly;
  return { miss: `has no option ${quoted(wanted)}. ${listOptions([...seen])}`, count: seen.size, searchable, text: filling.text };
}

/** The position of the button that submits the element's form, or null if there is none to press. */
function findSubmitter(reference) {
  const { el } = resolve(reference);
  const form = el.form ?? closest(el, (node) => tagOf(node) === 'form');
  if (!form) throw new Refusal('is not in a form');
  const buttons = [...rootOf(form).querySelectorAll('button, input')];
  const button = isSubmitter(el) ? el : buttons.find((other) => other.form === form && isSubmitter(other));
  if (button && isDisabled(button)) throw new Refusal(`cannot be submitted: the button ${quoted(button.innerText || button.value)} is disabled`);
  filling = { form, button };
  return button && isPlainlyVisible(button) ? hold(reference[0], { el: button }) : null;
}

/** Submit the form that `findSubmitter` found, as Enter would. Returns the browser's complaint, if it has one. */
function requestSubmit() {
  const { form, button } = filling;
  const listening = new AbortController();
  let complaint = null;
  rootOf(form).addEventListener('invalid', ({ target }) => (complaint ??= validationMessageOf(target)), { capture: true, signal: listening.signal });
  HTMLFormElement.prototype.requestSubmit.call(form, button);
  listening.abort();
  return complaint;
}

/** The fields that were changed since the document loaded, with what they hold. */
function changedFields(serial) {
  return heldReading(serial).controls.flatMap(({ el, facts, isExtra }, position) => {
    if (isExtra || !typedInto.has(el) || !el.isConnected || el.type === 'file' || facts.disabled) return [];
    if (el.type === 'radio' && !el.checked) return [];
    return [{ position, value: String(checkedOf(el) ?? valueOf(el)), secret: isSecretField(el) }];
  });
}

// A field that is in no document, to learn whether the browser can read a path of ours.
let trial = null;
const trialField = () => (trial = Object.assign(document.createElementNS('http://www.w3.org/1999/xhtml', 'input'), { type: 'file' }));

async function triedFile(headBytes) {
  const [file] = trial.files;
  const head = await file?.slice(0, headBytes).arrayBuffer().catch(() => null);
  return head && [file.size, Math.floor(file.lastModified / 1000), [...new Uint8Array(head)]];
}

// A file for a browser on another machine comes in pieces, as a message of the protocol has a limit.
const filePieces = [];
const sentFiles = [];

function takeFilePiece(number, base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  filePieces[number] = new Blob([bytes]);
}

function endFile(number, pieces, name, type, lastModified) {
  sentFiles[number] = new File(filePieces.splice(0).slice(0, pieces), name, { type, lastModified });
}

function giveFiles(reference, count) {
  const { el } = resolve(reference);
  const transfer = new DataTransfer();
  for (const file of sentFiles.splice(0).slice(0, count)) transfer.items.add(file);
  el.files = transfer.files;
  el.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  el.dispatchEvent(new Event('change', { bubbles: true }));
}

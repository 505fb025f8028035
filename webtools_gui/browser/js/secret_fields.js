// Which fields hold a secret. `SECRET_NAMES` comes from redaction/names.py, by way of isolated_world.py.

const SECRET_FIELD = new RegExp(SECRET_NAMES.field);
const SECRET_AUTOCOMPLETE = new RegExp(SECRET_NAMES.autocomplete);
const WORD_BREAK = /[^\p{L}\p{N}]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[A-Za-z])(?=\d)/gu;
const FEWEST_CODE_BOXES = 4;
const MOST_CODE_BOXES = 10;

// A "show password" button changes the type or the style, and the value must still not appear.
const secretFields = new WeakSet();

/** `label` is the field's accessible name, which only the walk knows. */
function isSecretField(el, label = '') {
  if (!secretFields.has(el) && (isMarkedSecret(el, label) || isCodeBox(el))) secretFields.add(el);
  return secretFields.has(el);
}

function isMarkedSecret(el, label) {
  const isInput = tagOf(el) === 'input';
  if (isInput && el.type === 'password') return true;
  if (isInput ? !SECRET_NAMES.types.includes(el.type) : tagOf(el) !== 'textarea' && !el.isContentEditable) return false;
  if (/disc|circle|square/.test(getComputedStyle(el).getPropertyValue('-webkit-text-security'))) return true;
  // Widgets claim to be a new password, to keep the browser's suggestions away.
  if (!isInput || (attr(el, 'role') ?? 'textbox') !== 'textbox' || attr(el, 'aria-autocomplete')) return false;
  const purpose = (attr(el, 'autocomplete') ?? '').toLowerCase();
  if (!['', 'on', 'off'].includes(purpose)) return SECRET_AUTOCOMPLETE.test(purpose);
  const names = [label, ...['aria-label', 'placeholder', 'name', 'id'].map((key) => attr(el, key))];
  return names.some((name) => name && SECRET_FIELD.test(name.slice(0, 200).replace(WORD_BREAK, ' ').trim().toLowerCase()));
}

/** One of a row of boxes that take a digit each. Often only the first is marked, or none. */
function isCodeBox(el) {
  if (tagOf(el) !== 'input' || el.maxLength !== 1) return false;
  const row = [el.parentElement, el.parentElement?.parentElement].find((each) => each && each.childElementCount >= FEWEST_CODE_BOXES);
  if (!row || row.childElementCount > 2 * MOST_CODE_BOXES) return false;
  const boxes = [...row.querySelectorAll('input[maxlength="1"]')];
  if (boxes.length < FEWEST_CODE_BOXES || boxes.length > MOST_CODE_BOXES) return false;
  return boxes.some((box) => secretFields.has(box) || isMarkedSecret(box, '') || box.inputMode === 'numeric' || box.type === 'tel');
}

// Questions that WaitFor and Expect ask of a document.

function showsSelector(selector) {
  try {
    const isShown = (el) => isRendered(el) && (drawnRectOf(el).width > 0 || drawnRectOf(el).height > 0);
    document.createDocumentFragment().querySelector(selector);
    return new Walk().roots.some((root) => [...root.querySelectorAll(selector)].some(isShown));
  } catch (error) {
    if (error instanceof DOMException && error.name === 'SyntaxError') throw new Refusal(`Invalid CSS selector ${quoted(selector)}`);
    throw error;
  }
}

function inspect(reference) {
  const { el, face, facts, isExtra } = resolve(reference);
  const [shown, name] = [isRendered(face) ? tidy(face.innerText ?? face.textContent, Infinity) : '', facts?.text ?? ''];
  const { width, height } = drawnRectOf(face);
  return {
    visible: isRendered(face),
    isEmptyBox: Boolean(isExtra) && !(width && height),
    text: shown.includes(name) ? shown : `${shown} ${name}`,
    value: String(checkedOf(el) ?? valueOf(el)),
    ticks: checkedOf(el) !== undefined,
    secret: isSecretField(el),
  };
}

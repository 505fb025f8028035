// How to find an element again from outside, as JSON. It is run in the page, on a handle of the program's.
(element) => {
  if (element?.nodeType !== 1) return '';
  let selector = '';
  for (let node = element; node; node = node.parentElement ?? node.parentNode.host) {
    const place = [...node.parentNode.children].indexOf(node) + 1;
    selector = `${node.parentElement ? ' > ' : ' '}${CSS.escape(node.localName)}:nth-child(${place})${selector}`;
  }
  const isInput = element.localName === 'input' && !/^(checkbox|radio|file|button|submit|reset|image)$/.test(element.type);
  return JSON.stringify({
    selector: selector.trim(),
    frame_url: window === window.top ? null : location.href,
    is_select: element.localName === 'select',
    takes_text: isInput || element.localName === 'textarea' || element.isContentEditable,
  });
}

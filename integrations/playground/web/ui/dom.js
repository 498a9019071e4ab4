// Finding and making elements.

/**
 * @template {Element} E
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => E} type
 */
export function find(parent, selector, type) {
  const found = parent.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`The page has no ${selector}.`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  Object.assign(element, properties);
  return element;
}

/** @type {(section: Element, name: string) => HTMLCanvasElement} */
export function canvasIn(section, name) {
  return find(section, `[data-canvas="${name}"]`, HTMLCanvasElement);
}

/**
 * Sets the text of each element whose `data-out` is named.
 * @param {Element} section
 * @param {Record<string, string>} texts
 */
export function write(section, texts) {
  for (const [name, text] of Object.entries(texts)) {
    const element = find(section, `[data-out="${name}"]`, HTMLElement);
    if (element.textContent !== text) element.textContent = text;
  }
}

// Views describe elements with h(), and patch() makes the document match, so focus, selection and scrolling
// outlast a refresh. Data only ever becomes text nodes and attribute values.

const SVG = "http://www.w3.org/2000/svg";
const SAFE_LINK = /^(#|https?:\/\/)/i;
const drawn = new WeakMap();

/** `name` is a tag with classes, such as "a.button". `ref` is called with the element after each patch. */
export function h(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const className = [...classes, properties?.class].filter(Boolean).join(" ");
  return { tag, properties: { ...properties, class: className || null }, children };
}

export function patch(parent, ...children) {
  const wanted = children.flat(Infinity);
  const present = [...parent.childNodes];
  wanted.forEach((child, index) => place(parent, present[index], child));
  present.slice(wanted.length).forEach((node) => node.remove());
}

function place(parent, old, child) {
  const node = child?.tag ? element(parent, old, child) : text(old, child);
  if (!old) parent.append(node);
  else if (node !== old) old.replaceWith(node);
  if (!child?.tag) return;
  patch(node, child.children); // once it is in the document, so that a ref can measure it
  child.properties.ref?.(node);
}

function text(old, child) {
  const data = child == null || child === false ? "" : String(child);
  if (old?.nodeType !== Node.TEXT_NODE) return document.createTextNode(data);
  if (old.data !== data) old.data = data;
  return old;
}

function element(parent, old, { tag, properties }) {
  const same = old?.localName === tag && drawn.get(old).key === properties.key;
  const isSvg = tag === "svg" || parent.namespaceURI === SVG;
  const node = same ? old : isSvg ? document.createElementNS(SVG, tag) : document.createElement(tag);
  const before = drawn.get(node) ?? {};
  for (const name of new Set([...Object.keys(before), ...Object.keys(properties)])) {
    if (before[name] !== properties[name]) set(node, name, properties[name]);
  }
  drawn.set(node, properties);
  return node;
}

function set(node, name, value) {
  if (name === "key" || name === "ref") return;
  if (name.startsWith("on")) node[name] = value;
  else if (name === "style") node.style.cssText = value ?? "";
  else if (value == null || (name === "href" && !SAFE_LINK.test(value))) node.removeAttribute(name);
  else if (typeof value === "boolean" && !name.startsWith("aria-")) node.toggleAttribute(name, value);
  else node.setAttribute(name, value);
}

let draw = () => {};
let due = false;

export function onRedraw(callback) {
  draw = callback;
}

export function redraw() {
  if (due) return;
  due = true;
  requestAnimationFrame(() => {
    due = false;
    draw();
  });
}

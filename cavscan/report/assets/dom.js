// Builds elements. Users' text only ever becomes text nodes.

const $ = (id) => document.getElementById(id);
const count = (number) => number.toLocaleString("en-US");

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS($("drawing").namespaceURI, tag), attributes, children);

// Not `onkeydown = ...` and its like, where a handler that returns false cancels what the browser would do.
function on(node, listeners) {
  for (const [type, listener] of Object.entries(listeners)) node.addEventListener(type, listener);
  return node;
}

// InterPro's pages for the ids that it knows. Only what fits a pattern ever becomes part of an address.
const ENTRIES = { "entry/pfam": /^(PF\d{5})$/, "set/pfam": /^(CL\d{4})$/, "entry/InterPro": /^(IPR\d{6})$/ };
const PROTEINS = { "protein/UniProt": /^(?:sp\||tr\|)?([OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2})(?:\||$)/ };

function link(id, pages = ENTRIES) {
  const page = Object.keys(pages).find((page) => pages[page].test(id));
  const href = page && `https://www.ebi.ac.uk/interpro/${page}/${id.match(pages[page])[1]}/`;
  return href ? html("a", { href, target: "_blank", rel: "noreferrer" }, id) : id;
}

function swatch(motif) {
  const node = html("span", { class: "swatch" });
  node.style.background = motif.colour;
  return node;
}

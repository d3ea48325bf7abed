// Reads what payload.py packs, and builds elements. Users' text only ever becomes text nodes.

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
const link = (text, href) => (href ? html("a", { href, target: "_blank", rel: "noreferrer" }, text) : text);

function swatch(motif) {
  const node = html("span", { class: "swatch" });
  node.style.background = motif.colour;
  return node;
}

function unpack(id) {
  const text = atob($(id).value);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

async function readIndex() {
  const { motifs, proteins } = await unpack("index").json();
  for (const motif of motifs) Object.assign(motif, { calls: 0, proteins: new Set() });
  for (const protein of proteins) {
    for (const part of [...protein.calls, ...protein.theirs, ...protein.tracks]) {
      Object.assign(part, { protein, motif: motifs[part.motif] });
    }
    for (const pair of protein.pairs) {
      Object.assign(pair, { protein, ours: protein.calls[pair.ours], theirs: protein.theirs[pair.theirs] });
    }
    protein.winners = protein.calls.filter((call) => call.look !== "lost");
    for (const { motif } of protein.winners) {
      motif.calls++;
      motif.proteins.add(protein);
    }
  }
  return { motifs, proteins };
}

async function readResidues(protein) {
  const block = await unpack(`block-${protein.block}`).arrayBuffer();
  const row = (i) => new Int8Array(block, protein.offset + i * protein.length, protein.length);
  return {
    sequence: new TextDecoder().decode(row(0)),
    decimals: Math.max(0, Math.ceil(-Math.log10(protein.step))),
    tracks: protein.tracks.map(({ motif }, i) => ({
      motif,
      values: Float32Array.from(row(i + 1), (level) => level * protein.step),
    })),
  };
}

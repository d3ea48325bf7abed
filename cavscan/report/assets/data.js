// Reads what payload.py packs.

function unpack(id) {
  const text = atob($(id).value);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

async function readIndex() {
  const index = await unpack("index").json();
  const motifs = new Map(index.motifs.map((motif) => [motif.id, motif]));
  for (const protein of index.proteins) {
    const { calls, theirs } = protein;
    for (const region of [...calls, ...theirs]) Object.assign(region, { protein, motif: motifs.get(region.motif) });
    protein.tracks = protein.tracks.map((id) => motifs.get(id));
    protein.pairs = protein.pairs.map(([verdict, i, j]) => ({ protein, verdict, ours: calls[i], theirs: theirs[j] }));
    for (const { ours, verdict } of protein.pairs) if (ours && !ours.marks.includes(verdict)) ours.marks.unshift(verdict);
  }
  index.calls = index.proteins.flatMap((protein) => protein.calls);
  for (const call of index.calls) call.values = call.cells.map((cell) => (isNaN(parseFloat(cell)) ? null : +cell));
  return index;
}

async function readResidues(protein) {
  const block = await unpack(`block-${protein.block}`).arrayBuffer();
  const row = (i) => new Int8Array(block, protein.offset + i * protein.length, protein.length);
  return {
    sequence: new TextDecoder().decode(row(0)),
    decimals: Math.max(0, Math.ceil(-Math.log10(protein.step))),
    tracks: protein.tracks.map((motif, i) => ({
      motif,
      values: Float32Array.from(row(i + 1), (level) => level * protein.step),
    })),
  };
}

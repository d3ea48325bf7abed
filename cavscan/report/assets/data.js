// Reads what packing.py packs. The hits of a search, and examples and instances, are all `calls` here.

function unpack(id) {
  const text = atob($(id).value);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

async function readIndex() {
  const index = await unpack("index").json();
  const { proteins, calls, pairs = [], theirs = [] } = index;
  const motifs = new Map(index.motifs.map((motif) => [motif.id, Object.assign(motif, { calls: [] })]));
  for (const protein of proteins) {
    Object.assign(protein, { calls: [], theirs: [], tracks: protein.tracks?.map((id) => motifs.get(id)) });
  }
  for (const [side, regions] of Object.entries({ calls, theirs })) {
    regions.forEach((region, place) => {
      Object.assign(region, { place, protein: proteins[region.protein], motif: motifs.get(region.motif) });
      region.values = region.cells.map((cell) => (cell && +cell) || toNumber(cell));
      region.protein[side].push(region);
      region.motif[side]?.push(region);
    });
  }
  index.pairs = pairs.map(([verdict, i, j, rivals], place) => {
    const [ours, their] = [calls[i], theirs[j]];
    if (ours && !ours.marks.includes(verdict)) ours.marks.unshift(verdict);
    return { place, verdict, ours, theirs: their, protein: (ours ?? their).protein, rivals: rivals.map((k) => calls[k]) };
  });
  return Object.assign(index, { findProtein: finder(proteins), findMotif: finder(index.motifs) });
}

async function readTexts({ name, size }, items) {
  const blocks = [];
  for (const { place } of items) blocks[Math.floor(place / size)] ??= await unpack(`${name}-${Math.floor(place / size)}`).json();
  return items.map(({ place }) => blocks[Math.floor(place / size)][place % size]);
}

async function readResidues(protein) {
  const block = await unpack(`block-${protein.block}`).arrayBuffer();
  const row = (i) => new Int8Array(block, protein.offset + i * protein.length, protein.length);
  const values = (i) => Float32Array.from(row(i + 1), (level) => level * protein.step);
  return {
    sequence: new TextDecoder().decode(row(0)),
    decimals: Math.max(0, Math.ceil(-Math.log10(protein.step))),
    tracks: protein.tracks.map((motif, i) => ({ motif, values: values(i) })),
  };
}

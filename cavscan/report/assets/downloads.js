// Saves the listed rows. Each one's text comes from cavscan's own writers, so nothing here knows a format.

function offerDownloads({ downloads, noun }, rows, words) {
  const items = [...new Set(rows)].sort((a, b) => a.place - b.place); // as they were written: tabix and bedtools need that
  const buttons = downloads.map(({ name, file, header, texts }, i) => {
    const mixed = header === null && items.some(({ motif }) => motif !== items[0].motif); // an alignment has one motif
    async function save() {
      const parts = (await readTexts(texts, items)).map((each) => each[i]);
      const href = URL.createObjectURL(new Blob([header ?? items[0].motif.header, ...parts], { type: "application/octet-stream" }));
      html("a", { href, download: file }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    }
    const button = html("button", { type: "button" }, mixed ? `${name} (choose one ${words.motif})` : name);
    return Object.assign(on(button, { click: save }), { disabled: mixed || !items.length });
  });
  $("downloads").hidden = !buttons.length;
  $("downloads").replaceChildren(html("span", { id: "offer" }, `Download ${counted(items.length, noun)} as`), ...buttons);
}

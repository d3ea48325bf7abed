// Saves calls. Each call's text comes from cavscan's own writers, so nothing here knows a format.

class Downloads {
  constructor(index) {
    this.index = index;
    $("downloads").hidden = !index.downloads.length;
    this.buttons = index.downloads.map((kind) => on(html("button", {}, kind.name), { click: () => this.save(kind) }));
    $("downloads").append(...this.buttons);
  }

  offer(calls) {
    this.calls = new Set(calls);
    $("offer").textContent = `Download ${count(this.calls.size)} ${this.calls.size === 1 ? "call" : "calls"} as`;
    for (const button of this.buttons) button.disabled = !this.calls.size;
  }

  // In the scan's order, however the table is sorted: tabix and bedtools need that.
  async save({ name, file, header }) {
    const { calls } = this;
    const texts = (await unpack(`download-${name}`).json()).filter((_, i) => calls.has(this.index.calls[i]));
    URL.revokeObjectURL(this.address);
    this.address = URL.createObjectURL(new Blob([header, texts.join("")], { type: "application/octet-stream" }));
    html("a", { href: this.address, download: file }).click();
  }
}

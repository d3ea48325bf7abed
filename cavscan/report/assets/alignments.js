// One query or motif: what is said of it, and the alignment of its rows on the table's page. An opened row is also shown
// whole, with its insertions. A row is a list of cells, each of which is a column's letter after any inserted ones.

const SIMILAR = /AS|DE|DN|EK|EQ|FW|FY|HN|HY|IL|IM|IV|KQ|KR|LM|LV|MV|NS|QR|ST|WY/; // the pairs that BLOSUM62 favours
const LETTER = 7.3; // pixels
const MOST_LETTERS = 50_000; // of an alignment, which is drawn anew with each key that is typed
const likeness = (a, b) => (a === "-" || b === "X" ? "" : a === b ? "same" : SIMILAR.test(`${a}${b} ${b}${a}`) ? "similar" : "");
const line = (...cells) => html("tr", {}, ...cells.map((parts) => html("td", {}, ...[parts].flat())));

// In blocks as wide as the page, each with a ruler and the names. The first row is the one that the others are held to.
function blocks(rows, width) {
  const names = Math.min(Math.max(...rows.map(({ name }) => name.length)), width / LETTER / 3.6, 40);
  const size = Math.max(10, 10 * Math.floor((width / LETTER - names - 14) / 10));
  const [done, made] = [rows.map(({ start }) => start), []];
  for (let at = 0; at < rows[0].cells.length; at += size) {
    const top = rows[0].cells.slice(at, at + size);
    let [ruler, column] = ["", done[0]];
    for (const [i, cell] of top.entries()) {
      if (cell !== "-" && ++column % 10 === 0) ruler += `${i < 4 ? "" : column}|`.padStart(i + 1 - ruler.length);
    }
    const lines = rows.flatMap(({ name, cells }, r) => {
      const [own, first] = [cells.slice(at, at + size), done[r]];
      done[r] += own.join("").replaceAll("-", "").length;
      const letter = (cell, i) =>
        html("span", { class: r ? likeness(cell.at(-1), top[i]) : "" }, cell[1] ? cell.at(-1).toLowerCase() : cell);
      return r && done[r] === first ? [] : line(name, first + 1, own.map(letter), done[r]);
    });
    if (lines.length > 1) made.push(html("table", { class: "block" }, line("", "", ruler), ...lines));
  }
  return made;
}

class Viewer {
  opened = "pair";

  constructor(index, table) {
    Object.assign(this, { index, table });
    index.motifs.forEach((motif, i) => (motif.about = $(`about-${i}`) ?? ""));
    new ResizeObserver(() => this.width !== $("viewer").clientWidth && this.draw()).observe($("viewer"));
    on(window, { beforeprint: () => this.draw(660), afterprint: () => this.draw() });
  }

  async open(known, protein, span, id) {
    const { motifs, downloads } = this.index;
    const listed = this.table.shown.flatMap(this.table.view.saved);
    const own = protein?.calls.filter(({ motif }) => !id || motif.id === id) ?? [];
    const call = own.find(({ start, end }) => start === (span?.start ?? 0) && end === (span?.end ?? protein.length)) ?? own[0];
    const motif = known && (call?.motif ?? motifs.find((each) => each.id === id) ?? listed[0]?.motif ?? motifs[0]);
    const most = Math.min(PAGE, Math.ceil(MOST_LETTERS / motif?.length));
    const calls = (this.request = [call ?? [], listed.filter((each) => each.motif === motif).slice(0, most)].flat());
    const texts = await readTexts(downloads[0].texts, calls);
    if (this.request !== calls) return; // a later click has overtaken this one
    const cells = (each) => each.at(-1).split("\n")[1].match(/[a-z]*[^a-z]|[a-z]+$/g) ?? [];
    const rows = calls.map(({ protein, start }, i) => ({ name: protein.id, start, cells: cells(texts[i]) }));
    Object.assign(this, { motif, call, rows });
    this.draw();
  }

  draw(width) {
    const { motif, call, index: { words } } = this;
    $("viewer").hidden = !motif;
    if (!motif) return;
    width ??= (this.width = $("viewer").clientWidth) - 32;
    const top = { name: words.motif === "query" ? motif.id : "consensus", start: 0, cells: [...motif.header.split("\n")[1]] };
    const rows = this.rows.slice(call ? 1 : 0);
    const listed = `The alignment of ${count(rows.length)} of its ${counted(motif.calls.length, words.call)}, as the table lists them.`;
    $("viewer").replaceChildren(
      call ? this.pair(top, width) : "",
      html("h2", {}, motif.id),
      html("p", {}, motif.description),
      motif.about,
      html("p", {}, rows.length ? listed : `${capital(motif.calls.length ? `none of its ${words.calls} is listed` : `no ${words.call}`)}.`),
      html("div", { id: "alignment" }, ...blocks([top, ...rows], width)),
    );
  }

  pair(top, width) {
    const { protein, motif, columns: [first, last], marks } = this.call;
    const cells = this.rows[0].cells.slice(first, last < motif.length ? last : undefined);
    const upper = cells.flatMap((cell, i) => [...(top.cells[first + i] ?? "").padStart(cell.length, "-")]);
    const rows = [{ ...top, start: first, cells: upper }, { ...this.rows[0], cells: [...cells.join("").toUpperCase()] }];
    const place = `Residues ${residuesOf(this.call)} of ${count(protein.length)}, with ${first + 1}-${last} of ${motif.id}`;
    const facts = html("p", {}, [protein.description, place, ...marks].filter(Boolean).join(" \u00b7 "));
    return html("div", { id: "pair" }, html("h2", {}, link(protein.id, PROTEINS)), facts, ...blocks(rows, width));
  }
}

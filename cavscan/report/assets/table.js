// The table of calls, proteins, motifs or compared pairs. Only one page of rows is ever in the document.

const PAGE = 100;
const collator = new Intl.Collator("en", { numeric: true });

class Table {
  // A view has a name, columns, rows(), words(row) to search in, calls(row) to download, protein(row) and open(row).
  // A column has a name, value(row) to sort by, and perhaps show(row) and a class.
  // `listed` is told the calls of all the rows that are found.
  constructor(views, listed) {
    Object.assign(this, { views, listed });
    for (const view of views) {
      view.tab = on(html("button", {}, view.name), { click: () => this.choose(view) });
      $("tabs").append(view.tab);
    }
    on($("search"), { input: () => this.search() });
    on($("previous"), { click: () => this.show(this.first - PAGE) });
    on($("next"), { click: () => this.show(this.first + PAGE) });
  }

  choose(view) {
    this.view = view;
    for (const { tab } of this.views) tab.setAttribute("aria-pressed", tab === view.tab);
    this.refresh();
  }

  refresh() {
    const { sorted, direction } = this.view;
    this.rows = this.view.rows();
    this.words = [];
    if (sorted) {
      const compare = sorted.class === "number" ? (a, b) => a - b : collator.compare;
      this.rows = this.rows
        .map((row) => [sorted.value(row), row])
        .sort(([a], [b]) => (a == null) - (b == null) || direction * compare(a, b))
        .map(([, row]) => row);
    }
    this.search();
  }

  // Every word must occur. A phrase in double quotes must fill a whole field, so "SH3_1" leaves out SH3_10.
  search() {
    const terms = [...$("search").value.toLowerCase().matchAll(/"(.+?)"(?!\S)|(\S+)/g)].map(([, whole, part]) =>
      whole ? `\n${whole}\n` : part,
    );
    const matches = (row, i) => {
      this.words[i] ??= `\n${this.view.words(row).join("\n").toLowerCase()}\n`;
      return terms.every((term) => this.words[i].includes(term));
    };
    this.found = terms.length ? this.rows.filter(matches) : this.rows;
    this.listed(this.found.flatMap(this.view.calls));
    this.show(0);
  }

  sort(column) {
    const { view } = this;
    view.direction = view.sorted === column ? -view.direction : 1;
    view.sorted = column;
    this.refresh();
    $("rows").querySelector("[aria-sort] button").focus();
  }

  show(first) {
    const { view, found } = this;
    const rows = found.slice(first, first + PAGE);
    this.first = first;
    $("rows").replaceChildren(
      html("thead", {}, html("tr", {}, ...view.columns.map((column) => this.heading(column)))),
      html("tbody", {}, ...rows.map((row) => this.line(row))),
    );
    $("rows").parentNode.scrollTop = 0;
    $("count").textContent = rows.length
      ? `${count(first + 1)} to ${count(first + rows.length)} of ${count(found.length)}`
      : "Nothing found";
    $("previous").disabled = first === 0;
    $("next").disabled = first + PAGE >= found.length;
  }

  // Marks a row of this protein and turns to it: the one at `span`, else the one last clicked, else its first.
  reveal(protein, span) {
    const rows = this.found.filter((row) => this.view.protein(row) === protein);
    const there = span ? rows.filter(({ start, end }) => start === span.start && end === span.end) : [];
    const candidates = there.length ? there : rows;
    this.chosen = candidates.includes(this.chosen) ? this.chosen : candidates[0];
    $("rows").querySelector(".chosen")?.classList.remove("chosen");
    if (!this.chosen) return;
    const place = this.found.indexOf(this.chosen);
    if (place < this.first || place >= this.first + PAGE) this.show(place - (place % PAGE));
    const line = $("rows").tBodies[0].rows[place - this.first];
    line.classList.add("chosen");
    // A protein's other rows come into view with its first.
    if (!span) $("rows").tBodies[0].rows[this.found.indexOf(rows.at(-1)) - this.first]?.scrollIntoView({ block: "nearest" });
    line.scrollIntoView({ block: "nearest" });
  }

  heading(column) {
    const button = on(html("button", {}, column.name), { click: () => this.sort(column) });
    const order = this.view.direction > 0 ? "ascending" : "descending";
    return html("th", { class: column.class ?? "", ...(this.view.sorted === column && { "aria-sort": order }) }, button);
  }

  line(row) {
    const cells = this.view.columns.map((column) => {
      const value = column.value(row) ?? "";
      return html("td", { class: column.class ?? "", title: value }, ...[column.show?.(row) ?? value].flat());
    });
    const line = html("tr", { tabindex: 0, class: `${row.look ?? ""} ${row === this.chosen ? "chosen" : ""}` }, ...cells);
    const open = () => this.view.open((this.chosen = row));
    const selecting = () => !getSelection().isCollapsed && line.contains(getSelection().focusNode);
    return on(line, {
      click: ({ target }) => target.closest("a") || selecting() || open(),
      keydown: ({ key, target }) => key === "Enter" && target === line && open(),
    });
  }
}

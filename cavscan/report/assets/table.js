// The table of calls, proteins, motifs or compared pairs. Only one page of rows is ever in the document.

const PAGE = 100;
const collator = new Intl.Collator("en", { numeric: true });

class Table {
  // A view has a name, rows, columns, words(row) to search in, and open(row).
  // A column has a name, value(row) to sort by, and perhaps show(row) and a class.
  constructor(views) {
    this.views = views;
    for (const view of views) {
      view.tab = html("button", {}, view.name);
      view.tab.onclick = () => this.choose(view);
      $("tabs").append(view.tab);
    }
    $("search").oninput = () => this.filter();
    $("previous").onclick = () => this.show(this.first - PAGE);
    $("next").onclick = () => this.show(this.first + PAGE);
  }

  choose(view) {
    this.view = view;
    for (const { tab } of this.views) tab.setAttribute("aria-pressed", tab === view.tab);
    this.filter();
  }

  // Every word must occur. A phrase in double quotes must fill a whole field, so "SH3_1" leaves out SH3_10.
  filter() {
    const { view } = this;
    const terms = [...$("search").value.toLowerCase().matchAll(/"(.+?)"(?!\S)|(\S+)/g)].map(([, whole, part]) =>
      whole ? `\n${whole}\n` : part,
    );
    const matches = (row) => {
      row.words ??= `\n${view.words(row).join("\n").toLowerCase()}\n`;
      return terms.every((term) => row.words.includes(term));
    };
    this.found = terms.length ? view.rows.filter(matches) : view.rows;
    this.show(0);
  }

  sort(column) {
    const { view } = this;
    view.direction = view.sorted === column ? -view.direction : 1;
    view.sorted = column;
    const compare = column.class === "number" ? (a, b) => a - b : collator.compare;
    view.rows = view.rows
      .map((row) => [column.value(row), row])
      .sort(([a], [b]) => (a == null) - (b == null) || view.direction * compare(a, b))
      .map(([, row]) => row);
    this.filter();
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

  heading(column) {
    const button = html("button", {}, column.name);
    button.onclick = () => this.sort(column);
    const order = this.view.direction > 0 ? "ascending" : "descending";
    return html("th", { class: column.class ?? "", ...(this.view.sorted === column && { "aria-sort": order }) }, button);
  }

  line(row) {
    const cells = this.view.columns.map((column) => {
      const value = column.value(row) ?? "";
      return html("td", { class: column.class ?? "", title: value }, ...[column.show?.(row) ?? value].flat());
    });
    const line = html("tr", { tabindex: 0 }, ...cells);
    line.onclick = ({ target }) => {
      if (target.closest("a")) return;
      $("rows").querySelector(".chosen")?.classList.remove("chosen");
      line.classList.add("chosen");
      this.view.open(row);
    };
    line.onkeydown = ({ key, target }) => key === "Enter" && target === line && line.click();
    return line;
  }
}

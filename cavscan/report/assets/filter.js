// Decides which calls the whole page shows. A call is `offered` unless it is a loser or of another motif than the chosen
// one, and `kept` if it also passes the limits. Each protein and motif gets its kept `winners`.

// Takes 1,000 and 0,9 and 90%.
function toNumber(text) {
  const [, digits, percent] = text.replace(/\s/g, "").match(/^(.*?)(%?)$/);
  const plain = /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(digits) ? digits.replaceAll(",", "") : digits.replace(",", ".");
  return plain ? Number(percent ? `${plain}e-2` : plain) : NaN;
}

function buildFilter({ numbers, calls, motifs, words, along }) {
  for (const { column, heading, better, example } of numbers) {
    const input = html("input", { name: column, placeholder: `e.g. ${example}` });
    $("limits").append(html("label", {}, `${heading} ${better === "higher" ? "\u2265" : "\u2264"} `, input));
  }
  const choice = html("select", { name: words.motif }, html("option", { value: "" }, "all"));
  for (const { id } of along ? motifs : []) choice.append(html("option", { value: id }, id));
  if (along && motifs.length > 1) $("filter").prepend(html("label", {}, `${capital(words.motif)} `, choice));
  const box = (name, label) => $("filter").append(html("label", {}, html("input", { name, type: "checkbox" }), label));
  if (calls.some(({ look }) => look === "lost")) box("losers", " Show losers");
  if (along) box("only", ` ${words.only}`);
  const changed = ({ target: { name, type, value, checked } }) =>
    type === "select-one"
      ? go({ [name]: value, tab: words.calls, ...NOTHING_OPEN })
      : go({ [name]: type === "checkbox" ? checked && "yes" : value }, "replaceState");
  on($("controls"), { input: changed, submit: (event) => event.preventDefault() });
}

// Returns what is wrong with the limits.
function applyFilter({ numbers, calls, proteins, motifs, words }, state) {
  const [fields, faults] = [$("controls").elements, []];
  for (const field of $("controls").querySelectorAll("#filter [name]")) {
    if (field.type === "checkbox") field.checked = !!state[field.name];
    else if (field.value !== (state[field.name] ?? "")) field.value = state[field.name] ?? "";
  }
  const tests = numbers.flatMap(({ column, heading, better, example, share }, i) => {
    const [typed, limit] = [state[column]?.trim(), toNumber(state[column] ?? "")];
    const bad = !!typed && !(share ? limit >= 0 && limit <= 1 : !isNaN(limit) && !typed.endsWith("%"));
    fields[column].setAttribute("aria-invalid", bad);
    const wanted = share ? "share from 0 to 1, or from 0% to 100%" : `number such as ${example}`;
    if (bad) faults.push(`The limit for ${heading} is not used: ${typed} is no ${wanted}.`);
    return !typed || bad ? [] : ({ values }) => (better === "higher" ? values[i] >= limit : values[i] <= limit);
  });
  if (state.only) tests.push(({ look }) => look === "solid");
  for (const each of [...proteins, ...motifs]) Object.assign(each, { winners: [], hidden: 0 });
  for (const call of calls) {
    call.offered = (call.look !== "lost" || !!state.losers) && [undefined, call.motif.id].includes(state[words.motif]);
    call.kept = call.offered && tests.every((test) => test(call));
    for (const each of call.offered && call.look !== "lost" ? [call.protein, call.motif] : []) {
      if (call.kept) each.winners.push(call);
      else each.hidden++;
    }
  }
  return faults;
}

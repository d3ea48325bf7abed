// What the text of the search box means.

const VERSION = /\.\d+$/;

// Gives a function that finds things by id, by one field of an id such as sp|P06239|LCK_HUMAN, or by clan. The whole id
// finds a thing that is known by one field, and a version such as that of PF00046.32 may be missing on either side.
function finder(things) {
  const keyed = new Map();
  const under = (key) => keyed.get(key.toLowerCase()) ?? [];
  const add = (key, thing) => (keyed.get(key) ?? keyed.set(key, []).get(key)).push(thing);
  return (name) => {
    for (const thing of keyed.size ? [] : things) {
      const fields = [thing.id, ...thing.id.split("|"), thing.clan || thing.id].map((field) => field.toLowerCase());
      for (const key of new Set([...fields, ...fields.map((field) => field.replace(VERSION, ""))])) add(key, thing);
    }
    const exact = (key) => under(key).filter(({ id }) => id === key);
    const bare = under(name.replace(VERSION, "")).filter(({ id }) => !id.split("|").some((field) => VERSION.test(field)));
    return [exact(name), under(name), name.split("|").flatMap(exact), bare].find((found) => found.length) ?? [];
  };
}

// A row must hold every word, and a phrase in double quotes as a whole field. Of the proteins that are named by id it
// must have one, and so of the motifs. `missing` are the words for which `occurs` finds nothing.
function parseSearch(text, { findProtein, findMotif }, occurs) {
  const named = (word) => [...findProtein(word), ...findMotif(word)];
  const terms = [...text.matchAll(/"(.+?)"(?!\S)|(\S+)/g)].flatMap(([, whole, part]) => {
    const words = whole || named(part).length ? [whole ?? part] : part.split(/[>,;]/).filter(Boolean);
    return words.map((word) => [word, (whole ? `\n${word}\n` : word).toLowerCase()]);
  });
  const [lists, words, missing] = [{}, [], []];
  for (const [word, sought] of terms) {
    const things = named(word);
    const absent = !things.length && (terms.length > 20 || !occurs(sought)); // so many words are a list of ids
    if (absent) missing.push(word);
    const isMotif = things.length ? !findProtein(word).length : /^(PF|CL)\d/i.test(word);
    if (things.length || (absent && /[\d_]/.test(word))) (lists[isMotif] ??= []).push(things);
    else words.push(sought);
  }
  return { lists: Object.values(lists).map((list) => new Set(list.flat())), words, missing };
}

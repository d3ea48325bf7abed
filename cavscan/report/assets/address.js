// The address holds all that the reader has chosen, as #tab=calls&evalue=1e-5&protein=ID&residues=71-150. Controls only
// change it, and the page follows it. So links, reloading, Back and Forward work.

const readAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")));
const residuesOf = ({ start, end }) => `${start + 1}-${end}`;

// A click is a step for Back to undo. Typing and panning replace the current step.
function go(changes, how = "pushState") {
  const fields = Object.entries({ ...readAddress(), ...changes }).filter(([, value]) => value);
  const address = `#${fields.map((field) => field.map(encodeURIComponent).join("=")).join("&")}`;
  if (address !== (location.hash || "#")) history[how](null, "", address);
  dispatchEvent(new Event("hashchange"));
}

// Superscripts and subscripts. Markdown has neither, and a site may not render HTML, so Unicode's are used.

function alphabet(plain: string, shifted: string) {
  return new Map([...plain].map((character, index) => [character, shifted[index]]));
}

const RAISED = alphabet("0123456789+-−–=(), abcdefghijklmnoprstuvwxyz", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾, ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ");
const LOWERED = alphabet("0123456789+-−–=(), aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎, ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ");
/** These mean the same on the line: an ordinal's ending, a note in brackets, and signs such as ®. */
const SAME_ON_THE_LINE = /^(st|nd|rd|th|ère|ème|\[.*\]|[^\p{L}\p{N}+−–=()-]*)$/u;

function spelled(text: string, isRaised: boolean) {
  if (SAME_ON_THE_LINE.test(text)) return text;
  if (isRaised && text === "TM") return "™";
  const characters = [...text].map((character) => (isRaised ? RAISED : LOWERED).get(character));
  if (characters.every(Boolean)) return characters.join("");
  return (isRaised ? "^" : "_") + (characters.length > 1 ? `(${text})` : text);
}

export function spellRaisedText(root: HTMLElement) {
  for (const shifted of root.querySelectorAll("sup, sub")) {
    const text = (shifted.textContent ?? "").replace(/\s+/g, " ");
    shifted.replaceWith(text.replace(/\S(.*\S)?/, (words) => spelled(words, shifted.nodeName === "SUP")));
  }
}

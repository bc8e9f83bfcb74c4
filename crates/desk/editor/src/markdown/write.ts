// Writes text and addresses as Markdown that reads back as they were.

const SYNTAX = /[\\`*[\]]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|~(?=~)|(?<=~)~|<(?=\S)|&(?=#?\w+;)/gu;

/** For the inside of a line. What looks like a token stays text too. */
export function asText(text: string) {
  return text.replace(SYNTAX, "\\$&").replace(/\{\{(?= *[a-z][^{}]*\}\})/g, "\\{{");
}

/** For text that may open a line. */
export function asOpeningText(text: string) {
  return asText(text)
    .replace(/^(>|#{1,6}(?=\s|$)|[-+](?=\s|$)|[-=](?=[-=\s]*$))/, "\\$1")
    .replace(/^(\d{1,9})([.)])(?=\s|$)/, "$1\\$2");
}

export function asLabel(text: string) {
  return asText(text.replace(/\s+/g, " ").trim()).replaceAll("|", "\\|");
}

/** Markdown on one line, with no pipe that would end a table's cell. */
export function asCell(markdown: string) {
  return markdown
    .trim()
    .replace(/\s*[\r\n]\s*/g, " ")
    .replace(/\\.|\|/g, (found) => (found === "|" ? "\\|" : found));
}

function percentEncoded(character: string) {
  const encoded = encodeURIComponent(character);
  return encoded === character ? `%${character.charCodeAt(0).toString(16).toUpperCase()}` : encoded;
}

export function asAddress(address: string) {
  return address.replace(/[\s()<>\\|`]/g, percentEncoded);
}

/** An address from elsewhere, in which nothing may be a token. */
export function asForeignAddress(address: string) {
  return asAddress(address).replace(/[{}]/g, percentEncoded);
}

/** `key` is `type/key` for an entry. */
export function siteAddress(scheme: "entry" | "media", key: string) {
  return `${scheme}:${asAddress(key.replace(/[%?#[\]&"]/g, percentEncoded))}`;
}

export function fileMarkdown(key: string, alt: string, isImage: boolean) {
  const address = siteAddress("media", key);
  return isImage ? `![${asLabel(alt)}](${address})` : `[${asLabel(alt || key)}](${address})`;
}

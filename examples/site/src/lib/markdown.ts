import MarkdownIt from "markdown-it";

// HTML in the text is shown as text, and an address such as `javascript:` makes no link.
const markdown = new MarkdownIt({ html: false });

// So that `entry:page/guides/brewing#green-tea` has somewhere to lead.
markdown.core.ruler.push("heading_ids", ({ tokens }) => {
  for (const [index, token] of tokens.entries()) {
    if (token.type !== "heading_open") continue;
    const words = tokens[index + 1]?.content.toLowerCase().match(/[\p{L}\p{N}]+/gu);
    if (words) token.attrSet("id", words.join("-"));
  }
});

export function toHtml(text: string): string {
  return markdown.render(text);
}

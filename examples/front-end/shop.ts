// Prints the demo shop's home page. Make the types first: fluentcms typescript > content.ts

import type { Entries, Page } from "./content.js";

async function read<Reply>(site: string, path: string): Promise<Reply> {
  const response = await fetch(`${site}/api/v1/entries/${path}`);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export async function homePage(site: string): Promise<string> {
  const { values } = await read<Entries["page"]>(site, "page/home");
  const teas = await read<Page<Entries["product"]>>(site, "product?filter[kind]=black&sort=-price");
  const featured = values.featured && "values" in values.featured ? values.featured.values.name : "nothing";
  const prices = teas.items.map((tea) => `- ${tea.values.name}: €${tea.values.price}`);
  return [`# ${values.title}`, values.body, `Featured: ${featured}`, ...prices].join("\n");
}

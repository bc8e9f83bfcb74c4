// Compiled by typed-client.test.js against its site's client, and never run.

import { type Address, Client, type Entry, type Filter, isResolved, type Media } from "./content.js";

type Same<A, B> = [A, B] extends [B, A] ? (0 extends 1 & A ? false : true) : false;
declare function typeOf<Given>(value: Given): {
  is<Wanted>(...no: Same<Given, Wanted> extends true ? [] : [never]): void;
};
declare function found<Found>(reply: Promise<Found | null>): Found;

export const cms = new Client({ url: "" });

export function depth() {
  const flat = found(cms.entry("tea-box", "one", { depth: 0 })).values;
  typeOf(flat.grower).is<{ type: "grower"; key: string }>();
  typeOf(flat.about).is<Address<"page" | "product">>();
  typeOf(flat.teas).is<Address<"product">[]>();
  typeOf(flat.lid.tea).is<Address<"product">>();
  typeOf(flat.price).is<string>();

  const box = found(cms.entry("tea-box", "one")).values;
  typeOf(box.grower.values.teacher).is<Address<"grower"> | undefined>();
  typeOf(box.lid.tea.values.kind).is<"green" | "black" | "herbal" | undefined>();
  typeOf(box.teas).is<Entry<"product", 0>[]>();
  if (box.about.type === "page") typeOf(box.about.values.title).is<string>();
  // @ts-expect-error It may be a product.
  box.about.values.title;
  for (const part of box.parts) {
    if (part._block === "call_out") typeOf(part.tea.values.price).is<string>();
    else typeOf(part).is<{ _block: "picture"; file: Media }>();
  }
  // @ts-expect-error It is private.
  box.lid.tea.values.cost;

  const deep = found(cms.entry("tea-box", "one", { depth: 3 })).values;
  const third = deep.grower.values.teacher?.values.teacher?.values;
  typeOf(third?.teacher).is<Address<"grower"> | undefined>();
  typeOf(deep.farm.best).is<Address<"product"> | undefined>();
  // @ts-expect-error
  cms.entry("tea-box", "one", { depth: 4 });
  // @ts-expect-error
  cms.entry("teabox", "one");
  // @ts-expect-error There may be none.
  cms.entry("page", "home").then((page) => page.values);
  // @ts-expect-error What is wanted does not choose the depth.
  const wishful: Promise<Entry<"tea-box", 2> | null> = cms.entry("tea-box", "one");
  const shallower: Entry<"tea-box", 1> = found(cms.entry("tea-box", "one", { depth: 2 }));
  return [wishful, shallower];
}

export function locales() {
  const { grower } = found(cms.entry("tea-box", "one", { locale: "fr", fallback: "none" })).values;
  // @ts-expect-error It may not be translated.
  grower.values;
  if (isResolved(grower)) typeOf(grower.values.name).is<string>();
  // @ts-expect-error
  cms.with({ locale: "de" });
}

export function fields() {
  const { values } = found(cms.entry("tea-box", "one", { fields: ["price", "grower.name", "parts.tea"] }));
  typeOf(values.grower.values).is<{ name: string }>();
  typeOf(values.parts.map((part) => part._block)).is<("call_out" | "picture")[]>();
  // @ts-expect-error
  values.teas;
  // @ts-expect-error
  values.grower.values.motto;
  // @ts-expect-error
  cms.entry("tea-box", "one", { fields: ["price", "grower.nam"] });
  // @ts-expect-error
  cms.entry("tea-box", "one", { fields: ["price.name"] });
  // @ts-expect-error What is quoted comes whole.
  cms.entry("tea-box", "one", { fields: ["farm.best"] });
  const flat = found(cms.entry("tea-box", "one", { depth: 0, fields: ["grower.teacher", "teas"] })).values;
  typeOf(flat.grower.values).is<{ teacher?: Address<"grower"> }>();
  typeOf(flat.teas).is<Address<"product">[]>();
  return found(cms.list("article", { fields: ["headline", "teas.name"] }));
}

export const filters: Filter<"tasting">[] = [
  { title: "a", seats: { gt: 1, lte: 5 }, fee: { lt: 5 }, open: true, level: { in: ["easy"] } },
  { day: { gte: "now" }, starts: { lt: new Date() }, extra: { exists: true }, _published_at: { lt: "now" } },
  { topics: "green", venue: { city: { starts_with: "E" } }, sections: { _block: "quote", words: { contains: "a" } } },
  { tea: "assam", photo: { alt: { contains: "room" } }, _key: undefined },
  { _or: [{ tea: { price: { lt: "5.00" } } }, { _and: [{ seats: 1 }, { open: false }] }] },
  // @ts-expect-error
  { titel: "a" },
  // @ts-expect-error
  { seats: "many" },
  // @ts-expect-error
  { seats: { contains: "1" } },
  // @ts-expect-error
  { level: "medium" },
  // @ts-expect-error
  { title: { like: "a" } },
  // @ts-expect-error
  { extra: 1 },
  // @ts-expect-error
  { venue: "Exampleton" },
  // @ts-expect-error
  { tea: { cost: 1 } },
  // @ts-expect-error
  { photo: { width: 1 } },
  // @ts-expect-error
  { _or: [{ tea: { price: true } }] },
];

export async function lists() {
  cms.list("tea-box", { filter: { grower: { in: "Assam", ne: "b" }, teas: { in: ["assam"] } } });
  // @ts-expect-error A grower's field takes the operator's place.
  cms.list("tea-box", { filter: { grower: { in: ["a"] } } });
  cms.list("tea-box", { filter: { in: "stock", about: { title: "a" }, price: { lt: 9 } }, sort: ["-price", "_key"] });
  cms.list("tea-box", { filter: { constructor: "a" }, sort: ["grower.teacher.name", "-lid.tea._published_at"] });
  cms.list("tea-box", { filter: { farm: { best: { price: 1 } } }, sort: ["farm.best.name"] });
  // @ts-expect-error
  cms.list("product", { sort: ["name", "-prize"] });
  // @ts-expect-error It is not a single value.
  cms.list("tea-box", { sort: ["teas.name"] });
  // @ts-expect-error Nor is this.
  cms.list("tea-box", { sort: ["lid"] });
  // @ts-expect-error
  cms.list("product", { filter: { title: "a" } });
  for await (const page of cms.all("page", { depth: 0 })) typeOf(page).is<Entry<"page", 0>>();
}

export async function pathsAndSearch() {
  const { entry, redirect } = found(cms.resolve("/", { depth: 2 }));
  typeOf(entry?.type).is<"article" | "page" | "product" | undefined>();
  typeOf(redirect?.status).is<number | undefined>();
  if (entry?.type === "page") typeOf(entry).is<Entry<"page", 2>>();

  for (const hit of (await cms.search("tea")).items) {
    if (hit.type === "article") typeOf(hit.entry).is<Entry<"article">>();
  }
  const teas = await cms.search("tea", { type: "product", filter: { kind: "green" }, fields: ["price"] });
  typeOf(teas.items.map((hit) => hit.entry.values)).is<{ price: string }[]>();
  // @ts-expect-error
  cms.search("tea", { type: "page", filter: { kind: "green" } });
  // @ts-expect-error Only what is published is searched.
  cms.search("tea", { change_set: "" });
}

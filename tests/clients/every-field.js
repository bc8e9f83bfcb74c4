// A content type with every field type, and an entry of it.

export const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

const text = (name) => ({ name, type: "text" });

const fields = [
  { name: "title", type: "text", required: true },
  { name: "body", type: "markdown" },
  { name: "seats", type: "number", settings: { integer: true } },
  { name: "fee", type: "decimal", settings: { scale: 2 } },
  { name: "open", type: "boolean" },
  { name: "day", type: "date" },
  { name: "starts", type: "date_time" },
  { name: "level", type: "enum", settings: { values: ["easy", "hard"] } },
  { name: "extra", type: "json" },
  { name: "topics", type: "list", settings: { of: { type: "text" } } },
  { name: "venue", type: "object", settings: { fields: [text("city")] } },
  { name: "sections", type: "blocks", settings: { blocks: [{ name: "quote", fields: [text("words")] }] } },
  { name: "tea", type: "reference", settings: { target: "product" } },
  { name: "photo", type: "media" },
];

/** Calls that add the type, and a file for it, to the demo. */
export const TASTING = [
  ["create_content_type", { name: "Tasting", slug: "tasting", definition: { fields } }],
  ["upload_media", { key: "room.png", content_base64: PIXEL, alt: "The room" }],
];

export const VALUES = {
  title: "Spring tasting",
  body: "**Only** €{{product/sencha#price}}",
  seats: 12,
  fee: "19.90",
  open: false,
  day: "2030-01-31",
  starts: "2030-01-31T09:30:00Z",
  level: "easy",
  extra: { a: [1] },
  topics: ["green", "black"],
  venue: { city: "Exampleton" },
  sections: [{ _block: "quote", words: "Sip." }],
  tea: "assam",
  photo: "room.png",
};

// Each is the path of a stroke, on a grid of 20.

const PATHS = {
  bold: "M6 4h5a3 3 0 0 1 0 6H6zM6 10h6a3 3 0 0 1 0 6H6z",
  italic: "M8 4h7M5 16h7M11.5 4l-3 12",
  strike: "M3 10h14M13.5 6C13 4.7 11.7 4 10 4 8 4 6.5 5 6.5 6.8M6.3 13.7C6.8 15.2 8.2 16 10 16c2.2 0 3.7-1.1 3.7-3",
  code: "M7 6l-4 4 4 4M13 6l4 4-4 4",
  bullets: "M8 5h9M8 10h9M8 15h9M3.3 5h.9M3.3 10h.9M3.3 15h.9",
  numbers: "M9 5h8M9 10h8M9 15h8M3 4.2l1.5-1v5M2.8 12.5c.4-1.4 3-1.2 2.8.4-.1 1-1.5 1.8-2.7 3.4h2.9",
  nest: "M10 5h7M10 10h7M10 15h7M3.5 7l3 3-3 3",
  unnest: "M10 5h7M10 10h7M10 15h7M6.5 7l-3 3 3 3",
  quote: "M8 10H3.5V5.5H8V11c0 2-1 3.3-3 4M16.5 10H12V5.5h4.5V11c0 2-1 3.3-3 4",
  link: "M8 12l4-4M9 5.5l1.2-1.2a3.9 3.9 0 0 1 5.5 5.5L14.5 11M11 14.5l-1.2 1.2a3.9 3.9 0 0 1-5.5-5.5L5.5 9",
  entry: "M4.5 2.5h7l4 4v11h-11zM7.5 14l5-5M9 9h3.5v3.5",
  picture: "M3 4h14v12H3zM3 14l4.5-4.5 4 4 2-2L17 15M13 7.5h.5",
  upload: "M10 13V3.5M6.5 7L10 3.5 13.5 7M3.5 13v3.5h13V13",
  fact: "M3 3h6.5l7.5 7.5-6.5 6.5L3 9.5zM6.7 6.8h.4",
  table: "M3 4h14v12H3zM3 8h14M3 12h14M9 4v12",
  codeBlock: "M2.5 3.5h15v13h-15zM8 7.5L5.5 10 8 12.5M12 7.5l2.5 2.5-2.5 2.5",
  rule: "M3 10h14",
  undo: "M7 4L3.5 7.5 7 11M3.5 7.5H12a4.25 4.25 0 0 1 0 8.5H8",
  redo: "M13 4l3.5 3.5L13 11M16.5 7.5H8A4.25 4.25 0 0 0 8 16h4",
  find: "M13 13l4 4M3.5 9a5.5 5.5 0 1 0 11 0 5.5 5.5 0 0 0-11 0",
  source: "M2.5 14V6L6 10l3.5-4v8M15 6v8M12.5 11.5L15 14l2.5-2.5",
  more: "M3.7 10h.8M9.6 10h.8M15.5 10h.8",
};

export type Icon = keyof typeof PATHS;

const SVG = "http://www.w3.org/2000/svg";

export function icon(name: Icon) {
  const drawing = document.createElementNS(SVG, "svg");
  drawing.setAttribute("viewBox", "0 0 20 20");
  drawing.setAttribute("aria-hidden", "true");
  drawing.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return drawing;
}

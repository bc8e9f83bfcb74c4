// What the editor needs of the desk around it. assets/scripts/markdown.js provides it.

import { Facet } from "@codemirror/state";

export interface Desk {
  pick(offers: "facts" | "links" | "pictures"): Promise<{ value: string; title: string } | undefined>;
  upload(files: File[]): Promise<UploadedFile[]>;
  /** One description for each name, in order. */
  describe(names: string[]): Promise<Description[]>;
}

export interface UploadedFile {
  key: string;
  alt: string;
  isImage: boolean;
}

/** Of a name such as `fact:product/belt#price`, `entry:page/about` or `media:belt.jpg`. */
export interface Description {
  title: string;
  /** A fact's value. */
  value?: string;
  /** Where a person can open it. */
  address?: string;
  picture?: { address: string; width?: number; height?: number };
  /** Why it could not be published. */
  problem?: string;
}

export interface Finding {
  message: string;
  text?: string | null;
  replacement?: string | null;
  blocks: boolean;
}

export const desk = Facet.define<Desk, Desk>({ combine: (values) => values[0] });

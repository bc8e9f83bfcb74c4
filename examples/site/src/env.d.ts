declare namespace App {
  /** The page sets these, and its components read them. */
  interface Locals {
    locale: import("./fluentcms").Locale;
    /** Reads in that locale, and in a preview from its change set. */
    cms: import("./fluentcms").Client;
    /** The set's id is empty for a person who has no draft yet. */
    preview?: { set: string };
  }
}

// The site's own words. All others come from the CMS.

import type { Locale } from "../fluentcms";

const en = {
  language: "English",
  shop: "Example Tea Shop",
  madeUp: "A made-up shop, on fluentcms.",
  menu: "Main",
  teas: "All teas",
  blog: "Journal",
  latest: "From the journal",
  featured: "In the pot this week",
  mentioned: "Teas in this article",
  readAbout: "Read about it",
  kinds: { green: "Green tea", black: "Black tea", herbal: "Herbal tea" },
  perPacket: "for 100 g",
  inStock: "In stock",
  soldOut: "Sold out",
  search: "Search",
  results: (count: number, words: string) => `${count} ${count === 1 ? "result" : "results"} for “${words}”`,
  askForWords: "Type a few words to search for.",
  pages: "Pages",
  previous: "Previous",
  next: "Next",
  byPeople: "Written by people",
  withAi: "Written with AI",
  reviewed: "reviewed by a person",
  unreviewed: "not reviewed",
  preview: "Preview. Click a text or a picture to edit it.",
  notFound: "There is no such page",
  noPreview: "This preview is no longer there",
  failed: "The shop cannot be shown just now",
  goHome: "Go to the home page",
};

const fr: typeof en = {
  language: "Français",
  shop: "Maison de thé Exemple",
  madeUp: "Une boutique imaginaire, sur fluentcms.",
  menu: "Principale",
  teas: "Tous les thés",
  blog: "Journal",
  latest: "Dans le journal",
  featured: "Dans la théière cette semaine",
  mentioned: "Les thés de cet article",
  readAbout: "À lire",
  kinds: { green: "Thé vert", black: "Thé noir", herbal: "Infusion" },
  perPacket: "les 100 g",
  inStock: "En stock",
  soldOut: "Épuisé",
  search: "Rechercher",
  results: (count, words) => `${count} ${count > 1 ? "résultats" : "résultat"} pour « ${words} »`,
  askForWords: "Saisissez quelques mots à rechercher.",
  pages: "Pages",
  previous: "Précédent",
  next: "Suivant",
  byPeople: "Écrit par des humains",
  withAi: "Écrit avec une IA",
  reviewed: "relu par une personne",
  unreviewed: "non relu",
  preview: "Aperçu. Cliquez sur un texte ou une image pour les modifier.",
  notFound: "Cette page n’existe pas",
  noPreview: "Cet aperçu n’existe plus",
  failed: "La boutique est indisponible pour le moment",
  goHome: "Aller à l’accueil",
};

export const WORDS: Record<Locale, typeof en> = { en, fr };

export function euros(price: string, locale: Locale): string {
  return new Intl.NumberFormat(locale, { style: "currency", currency: "EUR" }).format(Number(price));
}

export function day(date: string, locale: Locale): string {
  return new Intl.DateTimeFormat(locale, { dateStyle: "long", timeZone: "UTC" }).format(new Date(date));
}

// What lists and the media library need beyond HTML.

export {};

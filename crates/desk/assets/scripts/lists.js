// What lists, the search and the media library need beyond HTML.

import "./choosers.js";
import "./library.js";
import "./list-controls.js";
import "./search.js";

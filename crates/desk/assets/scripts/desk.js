// Loaded by every page. Each module looks for the markup that it improves.

import "./forms.js";
import "./lists.js";
import "./markdown.js";
import "./review.js";
import "./times.js";

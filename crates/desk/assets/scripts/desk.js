// Loaded by every page. Each module looks for the markup that it improves.

import "./autosave.js";
import "./comments.js";
import "./drafts.js";
import "./dragging.js";
import "./field-focus.js";
import "./file-size.js";
import "./findings.js";
import "./focus.js";
import "./importer.js";
import "./lists.js";
import "./live.js";
import "./locales.js";
import "./markdown.js";
import "./passage.js";
import "./picks.js";
import "./preview.js";
import "./prose.js";
import "./review.js";
import "./rows.js";
import "./saving.js";
import "./secrets.js";
import "./sections.js";
import "./set-parts.js";
import "./stale-preview.js";
import "./submits.js";
import "./tabs.js";
import "./times.js";
import "./viewed.js";
import "./waiting.js";
import { announceForm } from "./editors.js";

announceForm(document, "opened");

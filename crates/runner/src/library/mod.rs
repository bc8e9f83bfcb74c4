//! The tasks that every site can start from. Their prompts serve a connected assistant too, so they
//! name no set.

use fluentcms_engine::LibraryTask;

/// What each of them needs, to read the site and to see its set through.
const COMMON_TOOLS: [&str; 7] = [
    "get_schema_document",
    "get_entry",
    "get_change_set_diff",
    "get_change_set_checks",
    "remove_operation",
    "submit_change_set",
    "reopen_change_set",
];

struct Recipe {
    name: &'static str,
    title: &'static str,
    description: &'static str,
    prompt: &'static str,
    tools: &'static [&'static str],
}

const RECIPES: [Recipe; 5] = [
    Recipe {
        name: "update-translations",
        title: "Bring translations up to date",
        description: "Revises outdated translations, and writes missing ones.",
        prompt: include_str!("update-translations.txt"),
        tools: &[
            "list_translations",
            "list_rules",
            "update_entry",
            "update_media",
        ],
    },
    Recipe {
        name: "fix-findings",
        title: "Audit and fix against the rule book",
        description: "Mends what the rule book finds in the live site.",
        prompt: include_str!("fix-findings.txt"),
        tools: &[
            "audit_site",
            "list_rules",
            "list_entries",
            "find_text",
            "replace_text",
            "update_entry",
            "update_media",
        ],
    },
    Recipe {
        name: "use-facts",
        title: "Replace typed values with facts",
        description: "Has prose quote a price or another fact, where it spells the value out.",
        prompt: include_str!("use-facts.txt"),
        tools: &["audit_site", "list_entries", "find_text", "replace_text"],
    },
    Recipe {
        name: "write-alt-text",
        title: "Write missing alt text",
        description: "Looks at pictures that have no description, and writes one.",
        prompt: include_str!("write-alt-text.txt"),
        tools: &[
            "list_media",
            "list_entries",
            "get_where_used",
            "find_text",
            "update_media",
            "replace_text",
        ],
    },
    Recipe {
        name: "fill-summaries",
        title: "Fill missing summaries",
        description: "Writes a summary for each entry whose type has one, where it is empty.",
        prompt: include_str!("fill-summaries.txt"),
        tools: &["list_entries", "list_rules", "update_entry"],
    },
];

pub fn library() -> Vec<LibraryTask> {
    let mut tasks = Vec::new();
    for recipe in RECIPES {
        let tools = [recipe.tools, &COMMON_TOOLS].concat();
        tasks.push(LibraryTask::new(
            recipe.name,
            recipe.title,
            recipe.description,
            recipe.prompt,
            &tools,
        ));
    }
    tasks
}

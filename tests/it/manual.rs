//! Keeps the manual true: its tutorial runs, and its references name what exists.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use fluentcms::core::Code;

use crate::support::*;

fn doc(name: &str) -> String {
    fs::read_to_string(root().join("docs").join(name)).unwrap()
}

fn files(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let below = paths.flat_map(|path| {
        if path.is_dir() {
            files(&path, ending)
        } else {
            vec![path]
        }
    });
    below
        .filter(|path| path.extension().is_some_and(|each| each == ending))
        .collect()
}

/// The page's fenced blocks of one language.
fn blocks(page: &str, language: &str) -> Vec<String> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned()))
        .collect()
}

#[cfg(unix)]
#[test]
fn the_tutorial_and_the_recipes_run_and_print_what_they_show() {
    let database = Database::sqlite();
    let pages = doc("tutorial.md") + &doc("recipes.md");
    let mut commands = blocks(&pages, "sh");
    let server = Server::start(&mut database.command(&["serve"]));
    assert_eq!(commands.remove(0), "fluentcms serve\n");
    // A reader takes longer between two blocks than the server does to see a publish.
    let script = commands
        .join("sleep 0.25\n")
        .replace("http://127.0.0.1:8420", &server.url);
    let programs = Path::new(env!("CARGO_BIN_EXE_fluentcms"))
        .parent()
        .unwrap()
        .display()
        .to_string();
    let mut shell = std::process::Command::new("bash");
    shell
        .args(["-euo", "pipefail", "-c", &script])
        .current_dir(database.folder())
        .env("FLUENTCMS_DATABASE", &database.url);
    let printed = Run::of(shell.env(
        "PATH",
        format!("{programs}:{}", std::env::var("PATH").unwrap()),
    ))
    .printed();
    let mut rest = printed.as_str();
    for shown in blocks(&pages, "text")
        .concat()
        .lines()
        .flat_map(|line| line.split('…'))
    {
        rest = rest
            .split_once(shown.trim())
            .unwrap_or_else(|| panic!("`{shown}` is not next in:\n{rest}"))
            .1;
    }
}

#[test]
fn the_tool_reference_has_every_tool_and_argument() {
    let site = Site::from(Database::sqlite());
    let page = doc("tools.md");
    let shared = [
        ("paging", &["limit", "cursor"][..]),
        (
            "target",
            &[
                "change_set_id",
                "session_id",
                "rationale",
                "sources",
                "model",
                "task",
            ],
        ),
        ("`id`", &["session_id"]),
        ("`change_set_id", &["session_id"]),
    ];
    let tools = site.every_tool();
    let rows = page
        .split("## Read tools")
        .nth(1)
        .unwrap()
        .split("## Paging")
        .next()
        .unwrap();
    let rows: Vec<Vec<&str>> = rows
        .lines()
        .filter(|line| line.starts_with("| `"))
        .map(|line| line.split('|').collect())
        .collect();
    assert_eq!(rows.len(), tools.list().len());
    for row in rows {
        let schema = &tools.find("name", row[1].trim().trim_matches('`'))["inputSchema"];
        let named = row[2]
            .split('`')
            .skip(1)
            .step_by(2)
            .map(|name| name.trim_end_matches('?'));
        let is_about_a_job = row[1].contains("get_job");
        let implied = shared
            .iter()
            .filter(|(word, _)| row[2].contains(word) && !(*word == "`id`" && is_about_a_job))
            .flat_map(|(_, names)| names.iter().copied());
        let real = schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, _)| name.as_str());
        assert_eq!(
            named.chain(implied).collect::<BTreeSet<_>>(),
            real.collect(),
            "{}",
            row[1]
        );
    }
}

#[test]
fn the_command_reference_has_every_command_option_and_variable() {
    let database = Database::sqlite();
    let page = doc("command-line.md") + &doc("settings.md");
    let mut pending = vec![String::new()];
    let names = |text: &str| -> BTreeSet<String> {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
        words
            .filter(|word| {
                word.starts_with("FLUENTCMS_") || (word.starts_with("--") && !word.ends_with('-'))
            })
            .map(String::from)
            .collect()
    };
    let mut real = BTreeSet::new();
    while let Some(command) = pending.pop() {
        let help = Run::of(
            database
                .command(&command.split_whitespace().collect::<Vec<_>>())
                .arg("--help"),
        )
        .printed();
        let listed = help
            .lines()
            .skip_while(|line| *line != "Commands:")
            .skip(1)
            .take_while(|line| !line.is_empty());
        let below: Vec<_> = listed
            .filter_map(|line| line.split_whitespace().next())
            .filter(|name| *name != "help")
            .collect();
        assert!(
            !below.is_empty() || page.contains(&format!("`{}", command.trim())),
            "{command} is not described"
        );
        pending.extend(below.iter().map(|name| format!("{command} {name}")));
        real.extend(names(&help));
    }
    assert_eq!(
        names(&page).symmetric_difference(&real).collect::<Vec<_>>(),
        Vec::<&String>::new()
    );
}

#[test]
fn the_error_reference_has_every_code_and_no_other() {
    let page = doc("errors.md");
    let cells = page
        .lines()
        .filter_map(|line| line.strip_prefix("| `")?.split('|').next());
    let listed: BTreeSet<&str> = cells
        .flat_map(|cell| cell.split('`').step_by(2))
        .filter(|name| !name.is_empty())
        .collect();
    let real: BTreeSet<&str> = Code::ALL.iter().map(|code| code.name()).collect();
    assert_eq!(
        listed.symmetric_difference(&real).collect::<Vec<_>>(),
        Vec::<&&str>::new()
    );
}

#[test]
fn the_delivery_reference_has_every_route_parameter_and_operator() {
    let site = Site::from(Database::sqlite());
    let page = doc("delivery.md");
    site.seed_shop();
    for (path, operation) in site.server().get("/api/v1/openapi.json").1["paths"]
        .as_object()
        .unwrap()
    {
        assert!(
            page.contains(&format!("`{}", path.replace("product", "{type}"))),
            "{path}"
        );
        for name in operation["get"]["parameters"].pluck("name").list() {
            assert!(page.contains(&format!("`{}`", name.text())), "{name}");
        }
    }
    for operator in fluentcms::core::query::OPERATORS {
        assert!(page.contains(&format!("`{operator}`")), "{operator}");
    }
}

#[test]
fn every_link_leads_somewhere() {
    let pages = ["README.md", "CONTRIBUTING.md", "SECURITY.md"].map(|name| root().join(name));
    for page in files(&root().join("docs"), "md").into_iter().chain(pages) {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        for link in prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.clone()
            } else {
                page.with_file_name(file)
            };
            let has_heading = || {
                let text = fs::read_to_string(&target).unwrap().to_lowercase();
                text.replace('\'', "").lines().any(|line| {
                    line.starts_with('#')
                        && line.trim_start_matches(['#', ' ']).replace(' ', "-") == anchor
                })
            };
            assert!(
                target.exists() && (anchor.is_empty() || has_heading()),
                "{link} in {}",
                page.display()
            );
        }
    }
}

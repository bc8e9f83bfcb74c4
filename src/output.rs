//! What a command prints, and the status that it exits with.

use std::io::Write;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use fluentcms_core::invisible::is_invisible;
use fluentcms_tools::{Code, Fault, Reader, ToolError};
use serde_json::{Value, json};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

const REFUSED: u8 = 1;
const WRONG_USAGE: u8 = 2;

/// Stands for a secret, which is never printed.
pub const PLACEHOLDER: &str = "FILL_IN";

pub type Outcome = Result<Output, ToolError>;

/// The same result for a program and for a person.
#[derive(Default)]
pub struct Output {
    pub json: Value,
    pub text: String,
    /// With any, the command has failed, although it has a result to show. `text` tells of them.
    pub faults: Vec<Fault>,
}

impl Output {
    pub fn new(json: Value, text: impl Into<String>) -> Self {
        Self {
            json,
            text: text.into(),
            faults: Vec::new(),
        }
    }

    pub fn failing_with(self, faults: Vec<Fault>) -> Self {
        Self { faults, ..self }
    }

    /// `{items}`, and a table with a row for each.
    pub fn list<T: serde::Serialize, const N: usize>(
        items: &[T],
        headings: [&str; N],
        row: impl Fn(&T) -> [String; N],
    ) -> Self {
        let mut rows = Vec::with_capacity(items.len());
        for item in items {
            rows.push(Vec::from(row(item)));
        }
        Self::table(json!(items), &headings, &rows)
    }

    fn table(items: Value, headings: &[&str], rows: &[Vec<String>]) -> Self {
        let json = Value::from_iter([("items", items)]);
        if rows.is_empty() {
            return Self::new(json, "There are none.");
        }
        let headings: Vec<String> = headings.iter().map(ToString::to_string).collect();
        let rows: Vec<Vec<String>> = rows
            .iter()
            .map(|row| row.iter().map(|cell| harmless(cell)).collect())
            .collect();
        let mut widths: Vec<usize> = headings.iter().map(String::len).collect();
        for row in &rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.chars().count().max(*width);
            }
        }
        let mut text = format!("{BOLD}{}{BOLD:#}", padded(&headings, &widths));
        for row in &rows {
            text.push('\n');
            text += &padded(row, &widths);
        }
        Self::new(json, text)
    }
}

fn padded(cells: &[String], widths: &[usize]) -> String {
    let mut line = String::new();
    for (cell, width) in cells.iter().zip(widths) {
        line += cell;
        // A width in a format string may not pass 65,535, and a cell may.
        line += &" ".repeat(width - cell.chars().count() + 2);
    }
    line.trim_end().to_owned()
}

/// Somebody's text of several lines, each set off so that none passes for ours.
pub fn set_off(text: &str) -> String {
    let lines: Vec<String> = text
        .lines()
        .map(|line| format!("  | {}", harmless(line)))
        .collect();
    lines.join("\n")
}

/// Text from an agent, on one line and unable to steer a terminal or hide from its reader.
/// The escapes are JSON's, so JSON stays JSON.
pub fn harmless(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c == '\n' {
            shown.push_str("\\n");
        } else if c.is_control() || is_invisible(c) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                shown += &format!("\\u{unit:04x}");
            }
        } else {
            shown.push(c);
        }
    }
    shown
}

/// An address may hold a password before its host, or a key in its query.
pub fn unless_secret(address: &str) -> String {
    if address.contains(['@', '?']) {
        PLACEHOLDER.to_owned()
    } else {
        address.to_owned()
    }
}

pub fn pretty(value: &Value) -> String {
    format!("{value:#}")
        .lines()
        .map(harmless)
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn time(at: jiff::Timestamp) -> String {
    format!("{at:.0}")
}

/// Prints a line. A reader that has gone away, such as `head`, is no error.
pub fn say(text: &str) {
    writeln!(anstream::stdout(), "{text}").ok();
}

pub fn finish(outcome: Outcome, as_json: bool) -> ExitCode {
    let mut output = match outcome {
        Ok(output) => output,
        Err(error) => return fail(error, as_json),
    };
    // The command has printed what it had to.
    if output.json.is_null() {
        return ExitCode::SUCCESS;
    }
    let mut status = ExitCode::SUCCESS;
    if !output.faults.is_empty() {
        output.json["errors"] = json!(output.faults);
        status = ExitCode::from(REFUSED);
    }
    if as_json {
        say(&harmless(&output.json.to_string()));
    } else {
        say(&output.text);
    }
    status
}

fn fail(error: ToolError, as_json: bool) -> ExitCode {
    let error = error.advised(Reader::Shell);
    if as_json {
        say(&harmless(&error.to_json().to_string()));
    } else {
        for fault in &error.errors {
            let code = harmless(&fault.code);
            let message = harmless(&fault.message);
            writeln!(anstream::stderr(), "{RED}error{RED:#} ({code}): {message}").ok();
        }
    }
    if error.has_code(Code::Usage.name()) {
        ExitCode::from(WRONG_USAGE)
    } else {
        ExitCode::from(REFUSED)
    }
}

/// Reports a command line that could not be parsed, or prints the help that it asked for.
pub fn usage(error: &clap::Error) -> ExitCode {
    if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") {
        let fault = Fault::of(Code::Usage, error.render().to_string().trim());
        return fail(fault.into(), true);
    }
    error.print().ok();
    if error.use_stderr() {
        ExitCode::from(WRONG_USAGE)
    } else {
        ExitCode::SUCCESS
    }
}

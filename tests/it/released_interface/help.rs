//! Reads a command's grammar from its `--help`.

pub fn subcommands(help: &str) -> Vec<&str> {
    help.lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty())
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .collect()
}

/// The description's lines for the command's arguments and flags.
pub fn grammar(help: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut flag = "";
    for line in help.lines().map(str::trim) {
        if let Some(usage) = line.strip_prefix("Usage:") {
            lines.extend(arguments(usage));
        }
        if let Some((name, value)) = flag_of(line) {
            flag = name;
            lines.push(format!("takes {flag}{value}"));
        }
        if let Some(variable) = between(line, "[env: ", &['=', ']']) {
            lines.push(format!("takes {flag} from {variable}"));
        }
        if let Some(options) = between(line, "[possible values: ", &[']']) {
            for option in options.split(", ") {
                lines.push(format!("takes {flag} = {option}"));
            }
        }
    }
    lines
}

/// Arguments go by position, since a client never writes their names.
fn arguments(usage: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut position = 0;
    let mut words = usage.split_whitespace();
    while let Some(word) = words.next() {
        if word.starts_with("--") {
            lines.push(format!("requires {word}"));
            words.next();
        } else if word.starts_with(['<', '[']) && word != "[OPTIONS]" {
            position += 1;
            lines.push(format!("takes argument {position}"));
            if word.starts_with('<') {
                lines.push(format!("requires argument {position}"));
            }
        }
    }
    lines
}

/// The flag that a line such as `--limit <N>  The most sets` starts with, and its kind of value.
fn flag_of(line: &str) -> Option<(&str, &'static str)> {
    let heading = line.split("  ").next()?;
    let long = heading.rsplit(", ").next()?;
    if !heading.starts_with('-') || !long.starts_with("--") {
        return None;
    }
    if let Some((name, _)) = long.split_once("[=") {
        return Some((name, "[=VALUE]"));
    }
    match long.split_once(' ') {
        Some((name, _)) => Some((name, " VALUE")),
        None => Some((long, "")),
    }
}

fn between<'a>(line: &'a str, start: &str, ends: &[char]) -> Option<&'a str> {
    line.split_once(start)?.1.split(ends).next()
}

//! Running the binary once.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

use super::Faults;

/// The binary, deaf to whatever settings the developer's shell has.
pub fn fluentcms(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fluentcms"));
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with("FLUENTCMS_") {
            command.env_remove(name);
        }
    }
    command
        .current_dir(folder)
        .env_remove("CLICOLOR_FORCE")
        .env("NO_PROXY", "127.0.0.1")
        .stdin(Stdio::null());
    command
}

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    pub fn with_input(command: &mut Command, input: &str) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // A command that refuses may exit without reading; its status tells the test so.
        child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
        child.wait_with_output().unwrap().into()
    }

    /// What `--json` printed, as a success (status 0) or a refusal (status 1).
    #[track_caller]
    pub fn outcome(&self) -> Result<Value, Faults> {
        match (self.status, serde_json::from_str(&self.stdout)) {
            (Some(0), Ok(result)) => Ok(result),
            (Some(1), Ok(failure)) => Err(Faults::of(&failure)),
            _ => panic!("expected one JSON value and status 0 or 1: {self:#?}"),
        }
    }

    #[track_caller]
    pub fn done(&self) -> Value {
        self.outcome().expect("the command was refused")
    }

    #[track_caller]
    pub fn refused(&self) -> Faults {
        self.outcome()
            .expect_err("the command should have been refused")
    }

    /// What a successful command printed for a person to read.
    #[track_caller]
    pub fn printed(self) -> String {
        assert_eq!(self.status, Some(0), "{self:#?}");
        self.stdout
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

//! Bundles the Markdown editor with npm and esbuild, as `editor.js` in `OUT_DIR`. See
//! docs/editor.md.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs, io};

const SETTING: &str = "FLUENTCMS_EDITOR";
const LOCK_FILE: &str = "package-lock.json";
/// They are copied to `OUT_DIR`, since a build may write nowhere else.
const PACKAGE_FILES: [&str; 4] = ["package.json", LOCK_FILE, ".npmrc", "bundle.js"];
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

/// Why there is no editor.
struct Failure {
    /// For the desk, so it names nothing on the machine that built it.
    reason: String,
    details: String,
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self {
            reason: "its files could not be read or written".to_owned(),
            details: error.to_string(),
        }
    }
}

fn main() -> ExitCode {
    println!("cargo::rerun-if-env-changed={SETTING}");
    println!("cargo::rerun-if-changed=editor/src");
    for name in PACKAGE_FILES {
        println!("cargo::rerun-if-changed=editor/{name}");
    }
    // `include_dir!` does not notice a new file by itself.
    println!("cargo::rerun-if-changed=assets");
    match provide_editor() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}

fn provide_editor() -> Result<(), String> {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set.")?);
    let output = out_dir.join("editor.js");
    let setting = env::var(SETTING).unwrap_or_default();
    let is_required = match setting.as_str() {
        "" => false,
        "require" => true,
        "off" => return write_reason(&output, &format!("{SETTING} was set to off")),
        _ => return Err(format!("{SETTING} must be `require`, `off` or unset.")),
    };
    let Err(Failure { reason, details }) = bundle(&out_dir.join("editor"), &output) else {
        return Ok(());
    };
    if is_required {
        return Err(format!(
            "The Markdown editor is required, but {reason}.\n{details}"
        ));
    }
    println!(
        "cargo::warning=The desk will have no Markdown editor, because {reason}. Mend that, and \
         build again with {SETTING}=require."
    );
    for line in details.lines().take(5) {
        println!("cargo::warning={line}");
    }
    write_reason(&output, &reason)
}

/// assets/scripts/markdown.js shows it under the plain text box.
fn write_reason(output: &Path, reason: &str) -> Result<(), String> {
    let module = format!("export const absentBecause = {reason:?};\n");
    fs::write(output, module).map_err(|error| error.to_string())
}

fn bundle(folder: &Path, output: &Path) -> Result<(), Failure> {
    let package = env::current_dir()?.join("editor");
    fs::create_dir_all(folder)?;
    for name in PACKAGE_FILES {
        // Not `fs::copy`, which would make the copy of a read-only file read-only.
        fs::write(folder.join(name), fs::read(package.join(name))?)?;
    }
    install(folder)?;
    let mut node = Command::new("node");
    node.arg("bundle.js").arg(package.join("src")).arg(output);
    run("Node.js", node.current_dir(folder))
}

/// Does nothing if this lock file is installed already.
fn install(folder: &Path) -> Result<(), Failure> {
    let lock = fs::read(folder.join(LOCK_FILE))?;
    let installed = folder.join("node_modules/installed-lock.json");
    if fs::read(&installed).is_ok_and(|installed| installed == lock) {
        return Ok(());
    }
    let mut npm = Command::new(NPM);
    npm.args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"]);
    // With npm's defaults, a build without a network would wait for over a minute.
    npm.args(["--prefer-offline", "--fetch-retry-maxtimeout=10000"]);
    run("npm", npm.current_dir(folder))?;
    Ok(fs::write(installed, lock)?)
}

fn run(name: &str, command: &mut Command) -> Result<(), Failure> {
    let outcome = command.stdin(Stdio::null()).output();
    let output = outcome.map_err(|error| Failure {
        reason: format!("{name} could not be started"),
        details: format!("{error}. The editor needs Node.js 18 or later, with npm."),
    })?;
    if output.status.success() {
        return Ok(());
    }
    Err(Failure {
        reason: format!("{name} failed"),
        details: String::from_utf8_lossy(&output.stderr).into_owned(),
    })
}

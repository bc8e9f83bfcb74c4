//! Provides the Markdown editor's bundle.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let folder = std::path::PathBuf::from(std::env::var("OUT_DIR")?);
    Ok(std::fs::write(folder.join("editor.js"), "")?)
}

//! Compiles the stand-in's command. Cargo gives a test no binary of another package, and several packages need it.

use std::env;
use std::io::{Error, Result};
use std::path::Path;
use std::process::Command;

const SOURCE: &str = "src/command.rs";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed={SOURCE}");
    let var = |name| env::var(name).map_err(Error::other);
    let mut rustc = Command::new(var("RUSTC")?);
    rustc.args(["--edition=2024", "-Cstrip=symbols", SOURCE, "-o"]).arg(Path::new(&var("OUT_DIR")?).join("cmux"));
    rustc.status()?.success().then_some(()).ok_or_else(|| Error::other(format!("{SOURCE} does not compile")))
}

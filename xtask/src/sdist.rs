//! Checks that the Python package's source distribution would compile, without compiling it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::shell::{self, cargo, command, run};

/// The package must just have been built from the checkout. Cargo has then listed every file that the build read, and
/// the sdist must hold them all.
pub fn check(python: &Path) -> Result<()> {
    let scratch = std::env::temp_dir().join(format!("difflab-sdist-{}", std::process::id()));
    run(command(python, "-m build --quiet --sdist crates/python --outdir").arg(&scratch))?;
    let name = format!("difflab-{}", env!("CARGO_PKG_VERSION"));
    run(command(python, "-m tarfile --extract").arg(format!("{name}.tar.gz")).current_dir(&scratch))?;
    let (checkout, unpacked) = (std::env::current_dir()?.canonicalize()?, scratch.join(name));

    // Its manifests and its lock file are rewritten, and must still agree.
    run(cargo("tree --locked --depth 0 --package difflab-python").current_dir(&unpacked))?;

    let list = shell::target()?.join(format!("release/{}difflab_native.d", std::env::consts::DLL_PREFIX));
    let rule = fs::read_to_string(&list).with_context(|| format!("cannot read {}", list.display()))?;
    let (_, sources) = rule.split_once(": ").context("cargo's list of sources has another form")?;
    // A backslash protects a blank in a name.
    for source in sources.replace(r"\ ", "\0").split_whitespace().map(|name| name.replace('\0', " ")) {
        let source = Path::new(&source).canonicalize()?;
        let inside = source.strip_prefix(&checkout).with_context(|| format!("the build reads {}", source.display()))?;
        ensure!(unpacked.join(inside).exists(), "the sdist lacks {}; move it into a crate", inside.display());
    }
    Ok(fs::remove_dir_all(scratch)?)
}

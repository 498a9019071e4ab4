//! Makes the `double` half of the interface from the `float` half, and names the shared library.
//!
//! A macro could do the first, but cbindgen would not see through it.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src/float");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    for entry in fs::read_dir("src/float")? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|extension| extension == "rs") {
            let source = fs::read_to_string(entry.path())?;
            fs::write(out.join(entry.file_name()), source.replace("swgf_", "swgd_").replace("f32", "f64"))?;
        }
    }
    fs::write(out.join("double.rs"), format!("#[path = {:?}]\nmod double;\n", out.join("mod.rs")))?;

    // The interface only grows, so the 1 stays. The pool's threads never end, so their code is never unloaded.
    match env::var("CARGO_CFG_TARGET_OS").expect("cargo sets it").as_str() {
        "linux" => println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libsweptgrid_c.so.1,-z,nodelete"),
        "macos" => println!("cargo::rustc-cdylib-link-arg=-Wl,-install_name,@rpath/libsweptgrid_c.dylib"),
        _ => {}
    }
    Ok(())
}

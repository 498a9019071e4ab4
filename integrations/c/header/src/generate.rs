//! The header's text.

use cbindgen::{Builder, Config, DocumentationStyle, Error, Language};
use std::path::Path;

pub fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

/// Each constant, type and function, with `Real` for the scalar.
pub fn declarations(documentation: bool) -> Result<Vec<String>, Error> {
    let mut config = Config::default();
    (config.language, config.no_includes, config.usize_is_size_t) = (Language::C, true, true);
    (config.documentation, config.documentation_style) = (documentation, DocumentationStyle::C99);
    (config.line_length, config.tab_width) = (118, 4);
    config.export.exclude = ["Real", "Flag"].map(String::from).into();
    config.export.rename.insert("Flag".into(), "bool".into());
    let mut text = Vec::new();
    Builder::new().with_config(config).with_src(root().join("src/lib.rs")).generate()?.write(&mut text);
    let text = String::from_utf8(text).expect("it is made from Rust source");
    // cbindgen says `struct` at each use of a type, and leaves a constant signed.
    let text = text.replace("struct swg", "swg").replace("typedef swg", "typedef struct swg");
    let text = text.replace(" 4294967295", " UINT32_MAX");
    Ok(text.split("\n\n").map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect())
}

fn code_of(item: &str) -> String {
    Vec::from_iter(item.lines().filter(|line| !line.trim_start().starts_with("//"))).join("\n")
}

pub fn header() -> Result<String, Error> {
    let (mut scalar, mut common): (Vec<_>, Vec<_>) =
        declarations(true)?.into_iter().partition(|item| code_of(item).contains("swgf_"));
    common.sort_by_key(|item| !item.contains("#define"));
    scalar.extend(include_str!("inline.h.in").split("\n\n").map(|item| item.trim().to_string()));
    let double = Vec::from_iter(scalar.iter().map(|item| code_of(item))).join("\n\n").replace("swgf_", "swgd_");
    Ok(include_str!("sweptgrid.h.in")
        .replace("@COMMON@", &common.join("\n\n"))
        .replace("@FLOAT@", &scalar.join("\n\n").replace("Real", "float").replace("Endless", "HUGE_VALF"))
        .replace("@DOUBLE@", &double.replace("Real", "double").replace("Endless", "HUGE_VAL")))
}

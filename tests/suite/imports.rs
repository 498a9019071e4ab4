//! Imports run one way: between the folders, and between any two files.

use std::collections::BTreeMap;
use std::path::Path;

/// Each may import only from those before it.
const ORDER: [&str; 7] = ["error", "support", "geometry", "narrow_phase", "spatial", "fronts", "stepper"];

/// The text of each file below `folder`, by its module path.
fn read(folder: &Path, module: &str, files: &mut BTreeMap<String, String>) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let inner = if name == "mod" { module.to_string() } else { format!("{module}::{name}") };
        if path.is_dir() {
            read(&path, &inner, files);
        } else {
            files.insert(inner, std::fs::read_to_string(path).unwrap());
        }
    }
}

/// The files that a file's `use` lines name, or the folders where they go through a `mod.rs`.
fn imports<'a>(module: &str, files: &'a BTreeMap<String, String>) -> Vec<&'a str> {
    let parent = module.rsplit_once("::").unwrap().0;
    let paths = files[module].lines().filter_map(|line| line.strip_prefix("use "));
    let paths = paths.map(|path| path.replacen("super", parent, 1).replace(';', "::"));
    let named =
        |path: String| files.keys().filter(|file| path.starts_with(&format!("{file}::"))).max_by_key(|file| file.len());
    paths.filter_map(named).map(String::as_str).collect()
}

#[test]
fn there_are_no_circles() {
    let mut files = BTreeMap::new();
    read(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "crate", &mut files);
    let mut waiting: BTreeMap<_, _> = files.keys().map(|module| (module.as_str(), imports(module, &files))).collect();
    assert!(waiting.values().flatten().count() > files.len(), "the imports were not read");

    let rank = |module: &str| {
        ORDER.iter().position(|&folder| module.split("::").nth(1) == Some(folder)).unwrap_or(ORDER.len())
    };
    for (module, imported) in &waiting {
        assert!(imported.iter().all(|other| rank(other) <= rank(module)), "{module} imports {imported:?}");
    }
    while !waiting.is_empty() {
        let free = waiting.iter().find(|(_, imported)| imported.iter().all(|other| !waiting.contains_key(other)));
        let module = *free.unwrap_or_else(|| panic!("there is a circle among {:?}", waiting.keys())).0;
        waiting.remove(module);
    }
}

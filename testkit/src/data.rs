//! Public data sets, read from the folder that `SWEPTGRID_DATA` names.

use std::path::PathBuf;
use sweptgrid::Aabb;

pub fn folder() -> Option<PathBuf> {
    std::env::var_os("SWEPTGRID_DATA").map(PathBuf::from)
}

/// # Panics
/// If the variable isn't set or the file is missing.
pub fn path(name: &str) -> PathBuf {
    let path = folder().expect("SWEPTGRID_DATA must name the data folder").join(name);
    assert!(path.is_file(), "{} is missing", path.display());
    path
}

/// Six little-endian `f32` for each box.
pub fn boxes(name: &str) -> Vec<Aabb<f32>> {
    let bytes = std::fs::read(path(name)).expect("the data file is readable");
    let numbers: Vec<f32> = bytes.as_chunks().0.iter().map(|&number| f32::from_le_bytes(number)).collect();
    numbers.as_chunks().0.iter().map(|&[a, b, c, d, e, f]| Aabb::new([a, b, c], [d, e, f])).collect()
}

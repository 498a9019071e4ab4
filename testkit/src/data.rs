//! Public data sets, read from the folder that `SWEPTGRID_DATA` names.

use crate::cloth::Cloth;
use crate::elements::{Kind, Query};
use std::array::from_fn;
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

/// The files of published queries in `ccd`, and their elements.
pub const QUERY_FILES: [(&str, Kind); 5] = [
    ("handcrafted-vf", Kind::VertexFace),
    ("handcrafted-ee", Kind::EdgeEdge),
    ("cloth-funnel-vf", Kind::VertexFace),
    ("cloth-funnel-ee", Kind::EdgeEdge),
    ("armadillo-rollers-vf", Kind::VertexFace),
];

/// A query with the answer that its authors worked out symbolically.
pub struct Published {
    pub query: Query,
    pub hits: bool,
    /// Rounded down.
    pub time: Option<f64>,
}

fn doubles(bytes: &[u8]) -> Vec<f64> {
    bytes.as_chunks().0.iter().map(|&number| f64::from_le_bytes(number)).collect()
}

/// 26 little-endian `f64` for each query: four points at both times, 1 for a hit, and its time or a NaN.
pub fn queries(name: &str, kind: Kind) -> Vec<Published> {
    let numbers = doubles(&std::fs::read(path(&format!("ccd/{name}.queries"))).expect("the data file is readable"));
    let read = |numbers: &[f64; 26]| {
        let points = |first: usize| from_fn(|point| numbers.as_chunks().0[first + point]);
        let query = Query { kind, start: points(0), end: points(4), separation: 0.0 };
        Published { query, hits: numbers[24] == 1.0, time: Some(numbers[25]).filter(|time| !time.is_nan()) }
    };
    numbers.as_chunks().0.iter().map(read).collect()
}

/// Little-endian: the numbers of vertices and faces as `u32`, the vertices at both times as `f64`, and the faces.
pub fn cloth(name: &str) -> Cloth {
    let bytes = std::fs::read(path(&format!("ccd/{name}.mesh"))).expect("the data file is readable");
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
    let (vertices, faces) = (words[0] as usize, words[1] as usize);
    let points = doubles(&bytes[8..8 + 48 * vertices]);
    let (start, end) = points.as_chunks().0.split_at(vertices);
    Cloth {
        start: start.to_vec(),
        end: end.to_vec(),
        faces: words[2 + 12 * vertices..].as_chunks().0[..faces].to_vec(),
    }
}

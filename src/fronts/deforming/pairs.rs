//! One pair of elements.

use crate::error::{Fault, Result};
use crate::geometry::Scalar;
use crate::narrow_phase::deforming::elements::{Elements, Kind};
use crate::narrow_phase::deforming::first_time::first_time;
use nalgebra::Point3;

/// The first time in `[0, 1]` at which a vertex touches a face, or [a little before it](super). The points are the
/// vertex, then the face's corners.
///
/// # Errors
/// If a coordinate isn't finite.
pub fn vertex_face<T: Scalar, P: Into<Point3<T>>>(start: [P; 4], end: [P; 4]) -> Result<Option<f64>> {
    vertex_face_within(start, end, 0.0)
}

/// The first time in `[0, 1]` at which two edges touch, or [a little before it](super). The points are one edge's
/// ends, then the other's.
///
/// # Errors
/// If a coordinate isn't finite.
pub fn edge_edge<T: Scalar, P: Into<Point3<T>>>(start: [P; 4], end: [P; 4]) -> Result<Option<f64>> {
    edge_edge_within(start, end, 0.0)
}

/// Like [`vertex_face`], for the first time that their Euclidean distance is at most `separation`.
///
/// # Errors
/// If a coordinate or the separation isn't finite, or the separation is negative.
pub fn vertex_face_within<T: Scalar, P: Into<Point3<T>>>(
    start: [P; 4],
    end: [P; 4],
    separation: impl Into<f64>,
) -> Result<Option<f64>> {
    date(&Elements {
        kind: Kind::VertexFace,
        points: [widen_all(start), widen_all(end)],
        separation: separation.into(),
    })
}

/// Like [`edge_edge`], for the first time that their Euclidean distance is at most `separation`.
///
/// # Errors
/// If a coordinate or the separation isn't finite, or the separation is negative.
pub fn edge_edge_within<T: Scalar, P: Into<Point3<T>>>(
    start: [P; 4],
    end: [P; 4],
    separation: impl Into<f64>,
) -> Result<Option<f64>> {
    date(&Elements { kind: Kind::EdgeEdge, points: [widen_all(start), widen_all(end)], separation: separation.into() })
}

#[inline(always)]
pub(super) fn widen<T: Scalar>(point: impl Into<Point3<T>>) -> [f64; 3] {
    let [x, y, z]: [T; 3] = point.into().into();
    [x.widen(), y.widen(), z.widen()]
}

#[inline(always)]
fn widen_all<T: Scalar, P: Into<Point3<T>>>([a, b, c, d]: [P; 4]) -> [[f64; 3]; 4] {
    [widen(a), widen(b), widen(c), widen(d)]
}

fn date(elements: &Elements) -> Result<Option<f64>> {
    Fault::if_negative("the separation", elements.separation).map_err(Fault::argument)?;
    let coordinates = elements.points.as_flattened().as_flattened();
    // Without a branch for each, as this is much of the cost of a plain miss.
    if !coordinates.iter().fold(true, |all, x| all & (x.abs() <= f64::MAX)) {
        for (points, name) in elements.points.iter().zip(["a coordinate at the start", "a coordinate at the end"]) {
            let check = |&x: &f64| Fault::unless(x.is_finite(), name, x, "finite");
            points.as_flattened().iter().try_for_each(check).map_err(Fault::argument)?;
        }
    }
    Ok(first_time(elements, 1.0))
}

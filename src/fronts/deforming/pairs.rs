//! One pair of elements.

use crate::error::{Fault, Result};
use crate::geometry::Scalar;
use crate::narrow_phase::deforming::elements::{Elements, Kind, Track};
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
    date_vertex(&tracks(start, end), separation.into())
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
    date_edges(&tracks(start, end), separation.into())
}

#[inline(always)]
pub(super) fn track<T: Scalar, P: Into<Point3<T>>>(start: P, end: P) -> Track {
    let ([a, b, c], [x, y, z]): ([T; 3], [T; 3]) = (start.into().into(), end.into().into());
    [[a.widen(), x.widen()], [b.widen(), y.widen()], [c.widen(), z.widen()]]
}

#[inline(always)]
fn tracks<T: Scalar, P: Into<Point3<T>>>([a, b, c, d]: [P; 4], [e, f, g, h]: [P; 4]) -> [Track; 4] {
    [track(a, e), track(b, f), track(c, g), track(d, h)]
}

fn date_vertex(tracks: &[Track; 4], separation: f64) -> Result<Option<f64>> {
    date(Kind::VertexFace, tracks, separation)
}

fn date_edges(tracks: &[Track; 4], separation: f64) -> Result<Option<f64>> {
    date(Kind::EdgeEdge, tracks, separation)
}

#[inline(always)]
fn date(kind: Kind, tracks: &[Track; 4], separation: f64) -> Result<Option<f64>> {
    // A sum is finite only if its terms are. A test of each would be much of the cost of a plain miss.
    let (sum, [a, b, c, d]) = (|[x, y, z]: &Track, time: usize| x[time] + y[time] + z[time], tracks);
    let total = |time| (sum(a, time) + sum(b, time)) + (sum(c, time) + sum(d, time));
    if !((total(0) + total(1) + separation).is_finite() && separation >= 0.0) {
        check(tracks, separation).map_err(Fault::argument)?;
    }
    Ok(first_time(&Elements { kind, tracks: [a, b, c, d], separation }))
}

#[cold]
fn check(tracks: &[Track; 4], separation: f64) -> Result<(), Fault> {
    for &[start, end] in tracks.as_flattened() {
        Fault::unless(start.is_finite(), "a coordinate at the start", start, "finite")?;
        Fault::unless(end.is_finite(), "a coordinate at the end", end, "finite")?;
    }
    Fault::if_negative("the separation", separation)
}

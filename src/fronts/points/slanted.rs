//! The images of a ball in a slanted periodic box.

use crate::geometry::{Aabb, Edges, Periods, Scalar, images_in, narrow3, widen3};
use crate::spatial::index::sections::Index;
use crate::spatial::probe::{Ball, Found, Search, Windowed};
use crate::support::math::{Vec3, length};
use crate::support::simd::set_lanes;
use core::ops::ControlFlow::{self, Continue};

/// In a reduced box, no height of a shortest offset is over one and a half periods (Nguyen and Stehlé, 2009).
pub(super) const FARTHEST: f64 = 1.6;

type Searcher<'a, T> = &'a mut dyn FnMut(&Ball<T>, Option<&Claim>) -> ControlFlow<()>;

/// The points that one image of a centre is the nearest to. Each point is claimed by exactly one.
pub(super) struct Claim<'a> {
    edges: &'a Edges,
    centre: Vec3,
    turns: Vec3,
    /// The images that are searched. A point that is rounded by whole periods may be nearest to none of them.
    searched: Aabb<f64>,
}

impl Claim<'_> {
    pub fn has<T: Scalar>(&self, point: [T; 3]) -> bool {
        Vec3::from(self.searched.nearest_point(self.edges.turns_to_nearest(widen3(point) - self.centre).into()))
            == self.turns
    }

    /// Finds its points that are in the ball, from offset `from` in the index on.
    #[inline(never)]
    pub fn search<T: Scalar>(&self, index: &Index<T>, ball: &Ball<T>, from: usize, found: Found) -> ControlFlow<()> {
        let points = index.boxes();
        let mut claimed = |block: usize, mask: u32| {
            let lanes = set_lanes(mask).filter(|&lane| self.has(points.aabb(block + lane).min));
            let mask = lanes.fold(0, |mask, lane| mask | 1 << lane);
            if mask == 0 { Continue(()) } else { found(block, mask) }
        };
        index.sections.iter().try_for_each(|section| {
            index.query(section, &Windowed(ball), &mut Search { from, ..Search::default() }, &mut claimed)
        })
    }
}

/// Searches around each image of the ball that reaches the box, itself first. If the ball is `wide` enough to hold two
/// images of one point, each comes with its claim.
#[inline(never)]
pub(super) fn for_each_image<T: Scalar>(
    periods: &Periods,
    edges: &Edges,
    mut ball: Ball<T>,
    wide: bool,
    search: Searcher<T>,
) -> ControlFlow<()> {
    let (centre, radius) = (widen3(ball.centre), ball.radius.widen());
    let rounding = periods.rounding::<T>(&centre);
    let reach = periods.sides.map(|side| (radius + rounding).min(FARTHEST * side + rounding.min(side)));
    let ranges = periods.images_near(&centre, &reach).map(|range| (*range.start()).max(-4)..=(*range.end()).min(4));
    let searched = Aabb::new(
        ranges.each_ref().map(|range| f64::from(*range.start())),
        ranges.each_ref().map(|range| f64::from(*range.end())),
    );
    // With no open axis, every place is within half a diagonal of an image of every point.
    let lengths = Vec3::from_fn(|a, _| length(&edges.vectors.column(a).into()));
    let farthest = if wide && lengths.min() > 0.0 { 0.501 * length(&lengths) + rounding } else { f64::INFINITY };
    core::iter::once([0; 3]).chain(images_in(ranges).filter(|image| *image != [0; 3])).try_for_each(|image| {
        let turns = Vec3::from(image.map(f64::from));
        let moved = centre + edges.vectors * turns;
        ball.centre = narrow3(moved);
        if farthest.is_finite() {
            ball.window = Aabb::around(&Aabb::at(moved.into()).grown([farthest; 3]));
        }
        search(&ball, wide.then_some(&Claim { edges, centre, turns, searched }))
    })
}

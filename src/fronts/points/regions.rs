//! Points that have an image in a box.

use super::near::{PointHit, point_at};
use super::point_grid::PointGrid;
use crate::geometry::{Aabb, Edges, Periods, Scalar, images_in, narrow3, reduce, widen3};
use crate::spatial::probe::{Found, Search};
use crate::support::flow::Flow;
use crate::support::math::{Vec3, max, min, round};
use crate::support::simd::set_lanes;
use core::array::from_fn;
use core::ops::ControlFlow::{self, Continue};
use core::ops::RangeInclusive;
use nalgebra::Matrix3;

/// A box that is endless across a slanted edge is cut off this many periods out.
const ENDLESS: f64 = (1 << 20) as f64;
/// A box with more images than this is tested against every point.
const MOST_IMAGES: f64 = 512.0;

impl<T: Scalar, P: Copy + Send + Sync> PointGrid<T, P> {
    /// Visits the points that have an image in `aabb`. Offsets are from the box's centre, or from
    /// zero on an axis where it is endless.
    pub fn for_each_in_aabb<R: Flow>(&self, aabb: &Aabb<T>, mut visit: impl FnMut(PointHit<T, P>) -> R) {
        if !aabb.is_ordered() {
            return;
        }
        let (points, centre) = (self.index.boxes(), aabb.centre().map(|x| if x.is_finite() { x } else { 0.0 }));
        if self.periods.slanted().is_some() {
            let _ = self.in_slanted_box(&aabb.widened(), &centre, &mut |hit| visit(hit).flow());
            return;
        }
        let parts: [_; 3] = from_fn(|a| stretches(&self.periods, a, [aabb.min[a], aabb.max[a]], centre[a]));
        let _ = (0..8).try_for_each(|image| {
            let [Some(x), Some(y), Some(z)] = from_fn(|a| parts[a][image >> a & 1]) else { return Continue(()) };
            let (part, centre) = (Aabb { min: [x.0, y.0, z.0], max: [x.1, y.1, z.1] }, [x.2, y.2, z.2]);
            self.in_box(&part, &mut |block, mask| {
                set_lanes(mask).try_for_each(|lane| visit(self.hit(&points, block + lane, &centre)).flow())
            })
        });
    }

    #[inline(always)]
    fn in_box(&self, aabb: &Aabb<T>, found: Found) -> ControlFlow<()> {
        self.index
            .sections
            .iter()
            .try_for_each(|section| self.index.query(section, aabb, &mut Search::default(), found))
    }

    #[inline(never)]
    fn in_slanted_box(
        &self,
        aabb: &Aabb<f64>,
        centre: &Vec3,
        visit: &mut dyn FnMut(PointHit<T, P>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (periods, points, bounds) = (&self.periods, self.index.boxes(), self.index.bounds().widened());
        // Only the part that an image of some point could be in, so that all is finite.
        let (open, farthest) = (periods.open_axes(), max(bounds.min().coords.amax(), bounds.max().coords.amax()));
        let (anchor, limit) = (aabb.nearest_point([0.0; 3]), ENDLESS * periods.sides.max() + 4.0 * farthest);
        let within = |a: usize| {
            if open[a] > 0.0 { [bounds.min[a], bounds.max[a]] } else { [anchor[a] - limit, anchor[a] + limit] }
        };
        let aabb = aabb.intersection(&Aabb { min: from_fn(|a| within(a)[0]), max: from_fn(|a| within(a)[1]) });
        if self.is_empty() || !aabb.is_ordered() || !aabb.is_valid() {
            return Continue(());
        }
        let (middle, half) = (aabb.centre(), aabb.size() * 0.5);
        let (wrapped, crossed) = (periods.wrap(middle), open.map(|open| 1.0 - open));
        // A point was rounded when it was wrapped, and the box is when it is moved.
        let largest = (wrapped.abs() + half).inf(&Vec3::repeat(farthest));
        let rounding = crossed
            * (0.5 * periods.rounding::<T>(&largest) + 8.0 * f64::EPSILON * (middle.abs() + half).dot(&crossed));
        let back = (middle - wrapped).component_mul(&crossed);
        let region = Region::new(periods, aabb.translated(&-back).grown(rounding.into()));

        let mut search = |part: &Aabb<f64>, only: Option<Vec3>| {
            self.in_box(&Aabb::around(&part.grown(rounding.into())), &mut |block, mask| {
                set_lanes(mask).map(|lane| block + lane).try_for_each(|at| {
                    let point = widen3(point_at(&points, at));
                    let turns = region.turns_into(&point).filter(|turns| only.is_none_or(|only| only == *turns));
                    let Some(turns) = turns else { return Continue(()) };
                    let [x, y, z] = narrow3(point - periods.shift_by(turns) + (back - centre));
                    let (distance_squared, offset) = (x * x + y * y + z * z, [x, y, z].into());
                    visit(PointHit { distance_squared, offset, ..self.hit(&points, at, &[T::NIL; 3]) })
                })
            })
        };
        let ranges =
            periods.images_near(&wrapped, &(periods.span(&region.aabb).size() * 0.5).add_scalar(2.0 * rounding.max()));
        let count = |range: &RangeInclusive<i32>| f64::from(*range.end()) - f64::from(*range.start()) + 1.0;
        if ranges.iter().map(count).product::<f64>() > MOST_IMAGES {
            return search(&region.aabb.grown((crossed * 1e305).into()), None);
        }
        images_in(ranges).try_for_each(|image| {
            let turns = Vec3::from(image.map(f64::from));
            search(&region.aabb.translated(&periods.shift_by(turns)), Some(turns))
        })
    }
}

/// On one axis of an upright box: up to two disjoint stretches of an interval, and where its centre is for each.
#[inline]
fn stretches<T: Scalar>(periods: &Periods, axis: usize, [low, high]: [T; 2], centre: f64) -> [Option<(T, T, T)>; 2] {
    let side = periods.sides[axis];
    if side == 0.0 {
        return [Some((low, high, T::narrow(centre))), None];
    }
    let is_whole = high.widen() - low.widen() >= side || (high - low).widen().is_nan();
    let [low, high] = if is_whole { [centre - 0.5 * side, centre + 0.5 * side] } else { [low, high].map(T::widen) };
    // The ends are wrapped just as the points were, so a point on an end stays on it.
    let [first, last] = [low, high].map(|end| periods.wrap_axis_as::<T>(axis, end));
    let centre = first.widen() + (centre - low);
    if !is_whole && (last.widen() - first.widen()) - (high - low) > -0.5 * side {
        return [Some((first, last, T::narrow(centre))), None];
    }
    let before = first.add_down(-T::narrow(T::SMALLEST_NORMAL));
    [
        Some((first, T::LARGEST, T::narrow(centre))),
        Some((-T::LARGEST, if is_whole { before } else { min(last, before) }, T::narrow(centre - side))),
    ]
}

/// A finite box in slanted periodic space.
struct Region<'a> {
    periods: &'a Periods,
    aabb: Aabb<f64>,
    /// `None` if it is under a period high on each axis, and so holds one image of a point at most.
    cube: Option<Cube>,
}

/// Space stretched so that a region is inside a cube from -1 to 1, with the edges that are shortest there.
struct Cube {
    stretch: Vec3,
    edges: Edges,
    /// Takes counts of those to counts of periods.
    to_periods: Matrix3<f64>,
}

impl<'a> Region<'a> {
    fn new(periods: &'a Periods, aabb: Aabb<f64>) -> Self {
        let (heights, sides) = (periods.span(&aabb).size(), periods.sides);
        let cube = (0..3).any(|a| sides[a] > 0.0 && heights[a] > 0.98 * sides[a]).then(|| {
            let stretch = aabb.size().map(|size| 2.0 / max(size, 1e-12 * aabb.size().max()));
            let edges = Matrix3::from_diagonal(&stretch) * periods.edges();
            let (edges, to_periods) =
                reduce(&edges, from_fn(|a| sides[a] > 0.0)).unwrap_or((edges, Matrix3::identity()));
            Cube { stretch, edges: Edges::new(edges), to_periods }
        });
        Self { periods, aabb, cube }
    }

    /// How many periods to take from a point to bring it inside, if any do. Of several it prefers the image that is
    /// nearest the middle.
    fn turns_into(&self, point: &Vec3) -> Option<Vec3> {
        let (periods, offset) = (self.periods, point - self.aabb.centre());
        let is_inside = |turns: &Vec3| self.aabb.contains(&Aabb::at((point - periods.shift_by(*turns)).into()));
        let Some(Cube { stretch, edges, to_periods }) = &self.cube else {
            return Some(periods.turns_in(offset)).filter(is_inside);
        };
        let stretched = offset.component_mul(stretch);
        let nearest = edges.turns_to_nearest(stretched);
        let rest = stretched - edges.vectors * nearest;
        let likely = [periods.turns_to_nearest(offset), to_periods * nearest].into_iter().find(is_inside);
        if likely.is_some() || rest.norm_squared() > 3.001 {
            return likely;
        }
        // The nearest image misses the cube, but another may be in a corner. Try each row of images that passes by.
        let mut axes = [0, 1, 2];
        axes.sort_unstable_by_key(|&a| (edges.heights[a] == 0.0, edges.heights[a].to_bits(), a));
        let counts = |a: usize| {
            let (normal, side) = (edges.normals.row(a).transpose(), edges.heights[a]);
            let count = |sign: f64| {
                if side > 0.0 { (normal.dot(&rest) + sign * 1.001 * normal.abs().sum()) / side } else { 0.0 }
            };
            (libm::ceil(count(-1.0)) as i64..=libm::floor(count(1.0)) as i64)
                .map(move |count| Vec3::ith(a, count as f64))
        };
        let along = edges.vectors.column(axes[0]);
        let mut rows = counts(axes[2]).flat_map(|outer| counts(axes[1]).map(move |inner| outer + inner));
        rows.find_map(|row| {
            let start = rest - edges.vectors * row;
            let inside = (0..3).filter(|&k| along[k] != 0.0).map(|k| (start[k] / along[k], 1.0 / along[k].abs()));
            let (from, to) =
                inside.fold((f64::MIN, f64::MAX), |(from, to), (at, half)| (max(from, at - half), min(to, at + half)));
            Some(to_periods * (nearest + row + Vec3::ith(axes[0], round(0.5 * (from + to))))).filter(is_inside)
        })
    }
}

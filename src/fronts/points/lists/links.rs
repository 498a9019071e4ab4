//! Finds the entries by a search of the grid around each point. It suits any points, radii and box.

use super::listing::{Listing, Shift, is_held_by};
use super::table::{Placed, Table};
use crate::error::Result;
use crate::fronts::points::near::point_at;
use crate::fronts::points::pairs::POINTS_PER_TASK;
use crate::fronts::points::point_grid::PointGrid;
use crate::geometry::{Scalar, narrow3, widen3};
use crate::spatial::probe::Ball;
use crate::support::buffer;
use crate::support::collect::{batched, collect};
use crate::support::math::Vec3;
use crate::support::simd::set_lanes;
use crate::support::threads::Threads;
use alloc::vec::Vec;
use core::ops::ControlFlow::{self, Continue};

/// One entry, by offsets in the grid.
#[derive(Clone, Copy, Debug, Default)]
struct Link {
    own: u32,
    other: u32,
    image: [i32; 3],
}

#[derive(Clone, Debug, Default)]
pub(super) struct Links {
    found: Vec<Link>,
    /// In order of the owners' indices.
    sorted: Vec<Link>,
    /// By index, where its links end in that.
    ends: Vec<usize>,
}

impl Links {
    pub fn find<T: Scalar, P: Copy + Send + Sync>(
        &mut self,
        grid: &PointGrid<T, P>,
        listing: &Listing<T>,
    ) -> Result<()> {
        let (len, ids) = (listing.len, listing.points.ids);
        let tasks = len.div_ceil(POINTS_PER_TASK);
        collect(Threads::for_work(8 * len), tasks, listing.settings.cap, &mut self.found, &|task, sink| {
            batched(Link::default(), sink, |emit| {
                (task * POINTS_PER_TASK..len.min((task + 1) * POINTS_PER_TASK)).try_for_each(|own| {
                    for_each_candidate(grid, listing, own, &mut |other, image| link(listing, own, other, image, emit))
                })
            })
        })?;
        self.ends.clear();
        buffer::resize(&mut self.ends, len, 0);
        self.found.iter().for_each(|link| self.ends[ids[link.own as usize] as usize] += 1);
        let mut next = 0;
        self.ends.iter_mut().for_each(|slot| next += core::mem::replace(slot, next));
        buffer::resize(&mut self.sorted, next, Link::default());
        for link in &self.found {
            let cursor = &mut self.ends[ids[link.own as usize] as usize];
            self.sorted[*cursor] = *link;
            *cursor += 1;
        }
        Ok(())
    }

    pub fn write<T: Scalar>(&self, listing: &Listing<T>, wraps: &[[i32; 3]], table: &mut Table<T>) {
        let of = |index: usize| &self.sorted[index.checked_sub(1).map_or(0, |last| self.ends[last])..self.ends[index]];
        table.write(listing, (0..listing.len).map(|index| of(index).len()), |index, row| {
            let Some(first) = of(index).first() else { return };
            let neighbours = of(index)
                .iter()
                .map(|link| Placed::new(listing, wraps, link.other as usize, &listing.shift(link.image)));
            let own = Placed::new(listing, wraps, first.own as usize, &Shift::default());
            if listing.is_moderate() {
                row.describe::<true>(&own, neighbours)
            } else {
                row.describe::<false>(&own, neighbours)
            }
        });
    }
}

/// Visits at least the points and images that are near this one and no larger, so that one giant makes no other
/// search wider.
fn for_each_candidate<T: Scalar, P: Copy + Send + Sync>(
    grid: &PointGrid<T, P>,
    listing: &Listing<T>,
    own: usize,
    visit: &mut dyn FnMut(usize, [i32; 3]) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let (periods, centre) = (listing.periods, listing.point(own));
    let reach =
        listing.reach([listing.radius(own).widen(); 2]) * (1.0 + 8.0 * T::ROUNDOFF) + periods.rounding::<T>(&centre);
    let (radius, from) = (T::narrow_up(reach), if listing.rules.radii.is_some() { 0 } else { own });
    let own_radius = listing.radius(own);
    let is_finder = |other: usize| (listing.radius(other), own) <= (own_radius, other);
    if !listing.settings.every_image {
        let is_wide = grid.spans_half_a_period(radius);
        return grid.around(point_at(&listing.points, own), radius, from, |other, from| {
            if !is_finder(other) {
                return Continue(());
            } else if !is_wide && widen3(*from) == centre {
                return visit(other, [0; 3]);
            }
            visit(other, periods.turns_to_nearest(listing.point(other) - centre).map(|count| -count as i32).into())
        });
    }
    // Farther images than these are out of reach of any other point that is in the box to within a period.
    let reaches = periods.sides.map(|side| reach.min(listing.longest_reach() + side));
    let [x, y, z] = periods.images_near(&centre, &reaches);
    let mut images =
        x.flat_map(|i| y.clone().flat_map(|j| z.clone().map(move |k| [j, k])).map(move |[j, k]| [i, j, k]));
    images.try_for_each(|image| {
        let moved = centre + periods.shift_by(Vec3::from(image.map(f64::from)));
        let Some(ball) = Ball::new(narrow3(moved), radius) else { return Continue(()) };
        grid.search((&ball, None), from, |block, mask| {
            let others = set_lanes(mask).map(|lane| block + lane);
            others.filter(|&other| is_finder(other)).try_for_each(|other| visit(other, image.map(|count| -count)))
        })
    })
}

/// Emits the entries of a pair, if it has any. A point meets each of its own images twice.
fn link<T: Scalar>(
    listing: &Listing<T>,
    own: usize,
    other: usize,
    image: [i32; 3],
    emit: &mut dyn FnMut(Link) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let ([i, j], shift) = ([own, other].map(|at| listing.points.ids[at]), listing.shift(image));
    if (own == other && !shift.is_forward) || !listing.is_near(own, other, &shift) || listing.is_excluded(i, j) {
        return Continue(());
    }
    let [forth, back] = match listing.halving_ghosts() {
        Some(ghosts) => [is_held_by(ghosts, i, j, &shift), i != j && is_held_by(ghosts, j, i, &shift)],
        None => [listing.has_list(i), listing.has_list(j) && !listing.settings.half],
    };
    let (own, other) = (own as u32, other as u32);
    let links = [
        (forth, Link { own, other, image }),
        (back, Link { own: other, other: own, image: image.map(|count| -count) }),
    ];
    links.into_iter().filter(|(is_listed, _)| *is_listed).try_for_each(|(_, link)| emit(link))
}

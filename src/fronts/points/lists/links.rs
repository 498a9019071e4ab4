//! Finds the entries by a search of the grid around each point. It suits any points, radii and box.

use super::listing::{Listing, Settings, Shift, is_held_by};
use super::table::{Placed, Table};
use crate::error::{Error, Result};
use crate::fronts::points::near::point_at;
use crate::fronts::points::pairs::POINTS_PER_TASK;
use crate::fronts::points::point_grid::PointGrid;
use crate::geometry::{Scalar, images_in, narrow3, widen3};
use crate::spatial::probe::Ball;
use crate::support::buffer;
use crate::support::collect::{batched, collect};
use crate::support::math::Vec3;
use crate::support::simd::set_lanes;
use crate::support::threads::Threads;
use alloc::vec::Vec;
use core::ops::ControlFlow::{self, Continue};

/// Marks an end of a link whose list has the pair. No offset has this bit.
const HOLDS: u32 = 1 << 31;

/// The image of a neighbour, or nothing if it is the nearest.
pub(super) trait Image: Copy + Default + Send + Sync {
    fn of(image: [i32; 3]) -> Self;
    fn known(self) -> Option<[i32; 3]>;
}

impl Image for () {
    fn of(_: [i32; 3]) {}

    fn known(self) -> Option<[i32; 3]> {
        None
    }
}

impl Image for [i32; 3] {
    fn of(image: [i32; 3]) -> Self {
        image
    }

    fn known(self) -> Option<[i32; 3]> {
        Some(self)
    }
}

/// A pair, by offsets in the grid, and the image of its second end.
type Link<I> = ([u32; 2], I);

#[derive(Clone, Debug, Default)]
pub(super) struct Links<I> {
    found: Vec<Link<I>>,
    /// Each entry's offset in the grid and its image, in the order of the lists.
    sorted: Vec<(u32, I)>,
    /// By index: its offset in the grid, and where its entries end.
    lists: Vec<(u32, usize)>,
}

impl<I: Image> Links<I> {
    pub fn list<T: Scalar, P: Copy + Send + Sync>(
        &mut self,
        grid: &PointGrid<T, P>,
        listing: &Listing<T>,
        wraps: &[[i32; 3]],
        table: &mut Table<T>,
    ) -> Result<()> {
        let (len, tasks) = (listing.len, listing.len.div_ceil(POINTS_PER_TASK));
        let Settings { cap, half, .. } = listing.settings;
        let most = if half || listing.ghosts.is_some() { cap } else { cap / 2 };
        let found = collect(Threads::for_work(8 * len), tasks, most, &mut self.found, &|task, sink| {
            batched(Link::default(), sink, |emit| {
                (task * POINTS_PER_TASK..len.min((task + 1) * POINTS_PER_TASK)).try_for_each(|own| {
                    for_each_candidate(grid, listing, own, &mut |other, image| {
                        ends_of(listing, own, other, image).map_or(Continue(()), |ends| emit((ends, I::of(image))))
                    })
                })
            })
        });
        found.ok().and_then(|()| self.sort(listing)).ok_or(Error::CapExceeded { cap })?;
        self.write(listing, wraps, table);
        Ok(())
    }

    /// `None` past the cap.
    fn sort<T: Scalar>(&mut self, listing: &Listing<T>) -> Option<()> {
        let (ids, lists, mut total) = (&listing.points.ids[..listing.len], &mut self.lists, 0);
        buffer::resize(lists, listing.len, (0, 0));
        (0..).zip(ids).for_each(|(offset, &index)| lists[index as usize] = (offset, 0));
        let index_of = |end: u32| ids[(end & !HOLDS) as usize] as usize;
        for &end in self.found.iter().flat_map(|(ends, _)| ends) {
            lists[index_of(end)].1 += usize::from(end & HOLDS != 0);
        }
        lists.iter_mut().for_each(|(_, count)| total += core::mem::replace(count, total));
        (total <= listing.settings.cap).then(|| buffer::resize(&mut self.sorted, total, Default::default()))?;
        for &([first, second], image) in &self.found {
            let opposite = I::of(image.known().unwrap_or_default().map(|count| -count));
            for (end, other, image) in [(first, second, image), (second, first, opposite)] {
                if end & HOLDS != 0 {
                    let cursor = &mut lists[index_of(end)].1;
                    self.sorted[*cursor] = (other & !HOLDS, image);
                    *cursor += 1;
                }
            }
        }
        Some(())
    }

    fn write<T: Scalar>(&self, listing: &Listing<T>, wraps: &[[i32; 3]], table: &mut Table<T>) {
        let of =
            |index: usize| &self.sorted[index.checked_sub(1).map_or(0, |last| self.lists[last].1)..self.lists[index].1];
        table.write(listing, (0..listing.len).map(|index| of(index).len()), |index, row| {
            let own = self.lists[index].0 as usize;
            let neighbours = of(index).iter().map(|&(other, image)| {
                let nearest =
                    || if listing.settings.distances { listing.nearest_image(own, other as usize) } else { [0; 3] };
                Placed::new(listing, wraps, other as usize, &listing.shift(image.known().unwrap_or_else(nearest)))
            });
            let own = Placed::new(listing, wraps, own, &Shift::default());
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
            visit(other, listing.nearest_image(own, other))
        });
    }
    // Farther images than these are out of reach of any other point that is in the box to within a period.
    let reaches = periods.sides.map(|side| reach.min(listing.longest_reach() + side));
    images_in(periods.images_near(&centre, &reaches)).try_for_each(|image| {
        let moved = centre + periods.shift_by(Vec3::from(image.map(f64::from)));
        let Some(ball) = Ball::new(narrow3(moved), radius) else { return Continue(()) };
        grid.search((&ball, None), from, |block, mask| {
            let others = set_lanes(mask).map(|lane| block + lane);
            others.filter(|&other| is_finder(other)).try_for_each(|other| visit(other, image.map(|count| -count)))
        })
    })
}

/// The ends of a pair's link, if a list has it. A point meets each two opposite images of itself twice.
#[inline(always)]
fn ends_of<T: Scalar>(listing: &Listing<T>, own: usize, other: usize, image: [i32; 3]) -> Option<[u32; 2]> {
    let ([i, j], shift) = ([own, other].map(|at| listing.points.ids[at]), listing.shift(image));
    if (own == other && !shift.is_forward()) || !listing.is_near(own, other, &shift) || listing.is_excluded(i, j) {
        return None;
    }
    let [forth, back] = match listing.halving_ghosts() {
        Some(ghosts) => [is_held_by(ghosts, i, j, &shift), i != j && is_held_by(ghosts, j, i, &shift)],
        None => [listing.has_list(i), listing.has_list(j) && !listing.settings.half],
    };
    (forth | back).then_some([own as u32 | (HOLDS * u32::from(forth)), other as u32 | (HOLDS * u32::from(back))])
}

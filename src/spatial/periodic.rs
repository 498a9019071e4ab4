//! Periodic space on top of structures that know only open space.

use super::index::schedule::Schedule;
use super::index::sections::Index;
use super::proxy::{BoxOf, Proxy};
use super::sorted_grid::plan::CellSize;
use crate::geometry::{Aabb, Image, Periods};
use crate::support::math::{floor_to_int, max};
use alloc::vec::Vec;
use core::ops::ControlFlow::{self, Continue};

/// The images at which some boxes could overlap another box.
pub(crate) struct Images {
    first: Image,
    last: Image,
    next: Option<Image>,
}

impl Images {
    /// Both are [spans](Periods::span). `bounds` holds the boxes, if there are any. The zero image always comes then.
    #[inline(always)]
    pub fn new(aabb: &Aabb<f64>, bounds: Option<&Aabb<f64>>, periods: &Periods) -> Self {
        let (mut first, mut last) = ([0; 3], [0; 3]);
        let Some(bounds) = bounds else { return Self { first, last, next: None } };
        for a in 0..3 {
            let side = if periods.sides[a] > 0.0 { periods.sides[a] } else { f64::INFINITY };
            let (back, on) = (bounds.max[a] - aabb.min[a], aabb.max[a] - bounds.min[a]);
            (first[a], last[a]) = (-i8::from(back >= side), i8::from(on >= side));
            if max(back, on) >= 2.0 * side {
                let periods = |length: f64| floor_to_int(length / side).clamp(0, 64) as i8;
                (first[a], last[a]) = (-periods(back), periods(on));
            }
        }
        Self { first, last, next: Some(first) }
    }
}

impl Iterator for Images {
    type Item = Image;

    #[inline(always)]
    fn next(&mut self) -> Option<Image> {
        let image = self.next?;
        self.next = (0..3).find(|&a| image[a] < self.last[a]).map(|axis| {
            core::array::from_fn(|a| if a < axis { self.first[a] } else { image[a] + i8::from(a == axis) })
        });
        Some(image)
    }
}

/// Holds the span of each box in the index. The span of their bounds could be many times wider.
pub(crate) fn span_of(index: &Index<f64>, periods: &Periods, overhang: f64) -> Aabb<f64> {
    if periods.slanted().is_none() {
        return periods.span_within(&index.bounds(), overhang);
    }
    (0..index.len()).fold(Aabb::empty(), |all, at| all.union(&periods.span_within(&index.boxes().aabb(at), overhang)))
}

/// Visits each two members, and image of the second, whose boxes overlap, once. Boxes must leave
/// room for the rounding of a shift. `overhang` is as for [`Periods::span_within`].
///
/// The sorted grid's half-neighbourhood scan finds the pairs inside the periodic box. Those across
/// its faces come from a search at each image that reaches the others. Of two opposite images only
/// the greater searches, as the other would find the same pair from its other end.
pub(crate) fn for_each_overlap(
    members: &[u32],
    box_of: BoxOf,
    (periods, overhang): (&Periods, f64),
    visit: &mut dyn FnMut(u32, u32, Image) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut proxies: Vec<_> = members.iter().map(|&id| Proxy::new(box_of(id), id)).collect();
    let (mut index, mut schedule) = (Index::default(), Schedule::default());
    index.reset(proxies.len(), 0);
    index.add_boxes(&mut proxies, 0, CellSize::Automatic);
    drop(proxies);
    schedule.plan(&index, &|_, _| true);
    for task in 0..schedule.tasks() {
        schedule.run(&index, task, &[], &mut 0, &mut |pairs| {
            pairs.iter().try_for_each(|pair| visit(pair.i, pair.j, [0; 3]))
        })?;
    }
    let (boxes, bounds) = (index.boxes(), span_of(&index, periods, overhang));
    for (id, aabb) in (0..index.len()).map(|at| (boxes.ids[at], boxes.aabb(at))) {
        for image in
            Images::new(&bounds, Some(&periods.span_within(&aabb, overhang)), periods).filter(|&image| image > [0; 3])
        {
            let found = |other| if other == id { Continue(()) } else { visit(other, id, image) };
            index.for_each_id(&aabb.translated(&periods.shift(image)), &mut 0, found)?;
        }
    }
    Continue(())
}

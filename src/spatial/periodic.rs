//! Periodic space on top of structures that know only open space.

use super::index::schedule::Schedule;
use super::index::sections::Index;
use super::proxy::{BoxOf, Proxy};
use super::sorted_grid::plan::CellSize;
use crate::geometry::{Aabb, Image, Pair, Periods};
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
    /// `bounds` holds the boxes, if there are any. The zero image always comes then.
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

/// Visits each two members, and image of the second, whose boxes overlap, once. Boxes must leave
/// room for the rounding of a shift.
///
/// This is the sorted grid's half-neighbourhood scan. A box that reaches across a face of the
/// periodic box gets a *ghost* on the other side. Of two opposite images only the greater does, as
/// the other would find the same pair from its other end. Ghosts are a group that doesn't meet itself.
pub(crate) fn for_each_overlap(
    members: &[u32],
    box_of: BoxOf,
    periods: &Periods,
    visit: &mut dyn FnMut(u32, u32, Image) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut proxies: Vec<_> = (0..).zip(members).map(|(at, &id)| Proxy::new(box_of(id), at)).collect();
    let (bounds, mut ghosts) = (proxies.iter().fold(Aabb::empty(), |all, proxy| all.union(&proxy.aabb)), Vec::new());
    for (at, &id) in members.iter().enumerate() {
        let aabb = proxies[at].aabb;
        for image in Images::new(&bounds, Some(&aabb), periods).filter(|&image| image > [0; 3]) {
            proxies.push(Proxy::new(aabb.translated(&periods.shift(image)), proxies.len() as u32));
            ghosts.push((id, image));
        }
    }
    let (mut index, mut schedule) = (Index::default(), Schedule::default());
    index.reset(proxies.len(), 0);
    let (real, shifted) = proxies.split_at_mut(members.len());
    index.add_boxes(real, 0, CellSize::Automatic);
    index.add_boxes(shifted, 1, CellSize::Automatic);
    drop(proxies);
    schedule.plan(&index, &|a, b| a == 0 || b == 0);
    let mut visit_pair = |pair: &Pair| {
        let (i, j) = pair.indices();
        let (other, image) = members.get(j).map_or_else(|| ghosts[j - members.len()], |&id| (id, [0; 3]));
        if members[i] == other { Continue(()) } else { visit(members[i], other, image) }
    };
    (0..schedule.tasks()).try_for_each(|task| {
        schedule.run(&index, task, &mut 0, &mut |pairs| pairs.iter().try_for_each(&mut visit_pair))
    })
}

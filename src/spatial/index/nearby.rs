//! The search for what is nearest, in rounds that each start afresh.
//!
//! A ball that widens through the levels is fastest where there are boxes all around. When it would cost
//! far more than it has boxes to show, the search lists the few nearest boxes instead, through the spare
//! trees once those are earned. That list is the same however it is found. If it doesn't settle the
//! matter, the search goes down the spare trees, earned or not. So what a caller is offered, and in which
//! order, depends on its own query alone.

use super::sections::{Index, Section};
use crate::geometry::{Aabb, Scalar, widen3};
use crate::spatial::probe::{Ball, Found, Probe, Ranking, Search, Windowed, radius_around};
use crate::spatial::sorted_grid::level::Level;
use crate::spatial::sorted_grid::route::Route;
use crate::support::math::{Vec3, length, max, min, sqrt};
use crate::support::shortlist::Shortlist;
use crate::support::simd::set_lanes;
use crate::support::tally::tally;
use crate::support::threshold::threshold;
use core::ops::ControlFlow::{self, Break, Continue};

/// A ball of up to so many spacings is surely cheap, which spares most searches the estimate.
const SMALL_BALL: f64 = threshold(3, 1) as f64;
/// The rows and blocks that a ball may cost: about a search of a tree, and more for each box that is
/// wanted or was refused.
const BALL_COST: [u64; 2] = [threshold(96, 2) as u64, threshold(6, 1) as u64];
/// Likewise the points that a round may offer. It takes a pile of them to come to so many.
const MOST_OFFERS: [u64; 2] = [threshold(512, 4) as u64, threshold(96, 1) as u64];
/// A longer list would spare a few more searches the building of trees, and take more of the stack.
const LONGEST_LIST: usize = threshold(256, 8);

/// What the caller made of a box.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    Weighed,
    /// It doesn't count, wherever it is.
    Refused,
    /// It is too far, and so is any at the same place with a higher id.
    Beaten,
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Ball,
    /// Of so many boxes for each level.
    List(usize),
    Tree,
}

/// Growing radii around a centre, the last of which is `last`.
struct Radii {
    outside: f64,
    step: f64,
    last: f64,
}

impl Radii {
    /// The first should hold about `wanted` boxes. Without a level there is only the last, as a BVH
    /// opens the nearer nodes first.
    #[inline]
    fn new<T: Scalar>(bounds: &Aabb<T>, level: Option<&Level<T>>, centre: [T; 3], wanted: usize, last: f64) -> Self {
        let (bounds, centre) = (bounds.widened(), widen3(centre));
        let (below, above) = (Vec3::from(bounds.min) - centre, centre - Vec3::from(bounds.max));
        let step = level.map_or(f64::INFINITY, |level| {
            level.spacing * if wanted == 1 { 0.95 } else { rough_cube_root(0.5 * wanted as f64 + 0.5) }
        });
        let outside = length(&below.sup(&above).sup(&Vec3::zeros()));
        Self { outside, step: max(step, 1e-6 * outside), last }
    }

    #[inline]
    fn next(&mut self) -> f64 {
        let radius = min(self.outside + self.step, self.last);
        self.step *= 2.0;
        radius
    }
}

pub(crate) struct NearestSearch<'a, T> {
    index: &'a Index<T>,
    centre: [T; 3],
    radii: Radii,
    method: Method,
    is_over: bool,
    wanted: usize,
    refused: u64,
    /// In this round.
    offered: u64,
}

impl<'a, T: Scalar> NearestSearch<'a, T> {
    /// For the `wanted` nearest boxes within `limit`.
    #[inline]
    pub fn new(index: &'a Index<T>, centre: [T; 3], wanted: usize, limit: T) -> Self {
        let (bounds, level) = (index.bounds(), index.sections.iter().find_map(Section::level));
        let radii = Radii::new(&bounds, level, centre, wanted, radius_around(&bounds, centre, limit));
        Self { index, centre, radii, method: Method::Ball, is_over: false, wanted, refused: 0, offered: 0 }
    }

    /// The radius of the next round, if nothing beyond `reach` matters. The rounds end with one that
    /// isn't cut short, and is as wide as that or holds every box.
    #[inline]
    pub fn next_round(&mut self, reach: T) -> Option<T> {
        if self.is_over {
            return None;
        }
        self.radii.last = min(reach.widen(), self.radii.last);
        let radius = self.radii.next();
        if self.method != Method::Ball {
            self.radii.step = f64::INFINITY;
        }
        (self.is_over, self.offered) = (radius >= self.radii.last, 0);
        Some(if self.is_over { T::narrow_up(radius) } else { T::narrow(radius) })
    }

    /// Offers the offsets of the section's boxes that are in the ball, which the caller may shrink. They
    /// are also in its window if `windowed`. A break cuts the round short.
    #[inline(always)]
    pub fn offer(
        &mut self,
        section: &Section<T>,
        ball: &Ball<T>,
        windowed: bool,
        mut weigh: impl FnMut(usize) -> Verdict,
    ) -> ControlFlow<()> {
        let index = self.index;
        match (self.method, section.level()) {
            (Method::Ball, Some(level)) if ball.radius.widen() > SMALL_BALL * level.spacing => {
                self.check_cost(level, ball)?;
            }
            (Method::List(len), Some(level)) => return self.offer_list((section, level), ball, len, &mut weigh),
            (Method::Tree, _) if self.offer_from_tree(section, ball, &mut weigh) => return Continue(()),
            _ => {}
        }
        let found: Found = &mut |block, mask| {
            for lane in set_lanes(mask) {
                self.refused += u64::from(weigh(block + lane) == Verdict::Refused);
            }
            tally(mask.count_ones() as usize);
            self.offered += u64::from(mask.count_ones());
            let is_pile = self.offered > self.allowance(MOST_OFFERS) && index.points_only;
            if is_pile && self.method != Method::Tree { self.change_to(Method::Tree) } else { Continue(()) }
        };
        if windowed {
            index.search_nearest(section, &Windowed(ball), found)
        } else {
            index.search_nearest(section, ball, found)
        }
    }

    #[inline(always)]
    fn allowance(&self, [fixed, each]: [u64; 2]) -> u64 {
        fixed + each * (self.wanted.min(self.index.len()) as u64 + self.refused)
    }

    fn check_cost(&mut self, level: &Level<T>, ball: &Ball<T>) -> ControlFlow<()> {
        let (cells, Some(route)) = (self.index.level_view(level), level.cells_in(&ball.bounds())) else {
            return Continue(());
        };
        if cells.cost_of(&route) > self.allowance(BALL_COST) {
            return self.change_to(match self.wanted {
                wanted if wanted < LONGEST_LIST => Method::List(LONGEST_LIST.min(wanted + wanted / 4 + 3)),
                _ => Method::Tree,
            });
        }
        // Most boxes are read as it is, so a wider ball would cost little more.
        if cells.is_smaller_than(route.size()) && 2 * cells.range().len() > self.index.len() {
            self.radii.step = f64::INFINITY;
        }
        Continue(())
    }

    /// The next round takes in the levels and no more, as distances among them could vanish on the scale
    /// of a far stray. The one after that takes in all.
    #[cold]
    fn change_to(&mut self, method: Method) -> ControlFlow<()> {
        let levels = self.index.sections.iter().filter(|section| section.level().is_some());
        let around = levels.map(|section| radius_around(&section.bounds, self.centre, T::LARGEST)).reduce(max);
        self.radii.outside = 0.0;
        self.radii.step = around.unwrap_or(f64::INFINITY);
        (self.method, self.is_over) = (method, false);
        Break(())
    }

    #[inline(never)]
    fn offer_list(
        &mut self,
        level: (&Section<T>, &Level<T>),
        ball: &Ball<T>,
        len: usize,
        weigh: &mut dyn FnMut(usize) -> Verdict,
    ) -> ControlFlow<()> {
        let mut slots = [Listed::default(); LONGEST_LIST];
        let list = self.index.list_nearest(level, ball, &mut slots[..len]);
        for listed in list {
            if listed.measure > ball.limit() {
                return Continue(());
            }
            weigh(listed.at as usize);
        }
        if list.len() < len {
            return Continue(());
        }
        self.change_to(if len < LONGEST_LIST { Method::List(LONGEST_LIST) } else { Method::Tree })
    }

    /// Says whether the section has a spare tree.
    #[inline(never)]
    fn offer_from_tree(&self, section: &Section<T>, ball: &Ball<T>, weigh: &mut dyn FnMut(usize) -> Verdict) -> bool {
        let mut offer = |pile: &[u32]| {
            tally(pile.iter().take_while(|&&at| weigh(at as usize) != Verdict::Beaten).count());
            Continue(())
        };
        self.index.spare_tree(section).map(|tree| tree.search_nearest(&Windowed(ball), &mut offer)).is_some()
    }
}

#[derive(Clone, Copy, Default)]
struct Listed<T> {
    measure: T,
    id: u32,
    at: u32,
}

impl<T: Scalar> Index<T> {
    /// The level's nearest boxes in the ball and its window, by measure and then by id.
    fn list_nearest<'a>(
        &self,
        (section, level): (&Section<T>, &Level<T>),
        ball: &Ball<T>,
        slots: &'a mut [Listed<T>],
    ) -> &'a [Listed<T>] {
        let (boxes, cells, tree) = (self.boxes(), self.level_view(level), self.earned_tree(section));
        // Every round has the ball's own scale, on which the square of a lesser radius could vanish.
        let whole = ball.radius.widen();
        let least = max(1e-15 * whole, T::SMALLEST_NORMAL);
        let share = ball.limit().widen() / ball.measure([ball.radius, T::NIL, T::NIL]).widen();
        let last = min(max(least, 1.001 * whole * sqrt(share)), whole);
        let mut radii = Radii::new(&section.bounds, tree.is_none().then_some(level), ball.centre, slots.len(), last);
        let mut list = Shortlist::new(slots, |a: &Listed<T>, b: &Listed<T>| (a.measure, a.id) < (b.measure, b.id));
        loop {
            let radius = min(max(radii.next(), least), last);
            let inner = ball.narrowed(T::narrow_up(radius));
            list.clear();
            let mut add = |at: u32| {
                let offset_of = |at: u32| ball.offset_to(&boxes.aabb(at as usize));
                let listed = Listed { measure: ball.measure(offset_of(at)), id: boxes.ids[at as usize], at };
                let has_room = listed.measure <= ball.limit() && list.has_room_for(&listed);
                if has_room {
                    list.insert(listed);
                    list.last().inspect(|last| inner.shrink_to(offset_of(last.at)));
                }
                has_room
            };
            if let Some(tree) = tree {
                let _ = tree.search_nearest(&Windowed(&inner), &mut |pile| {
                    tally(pile.iter().take_while(|&&at| add(at)).count());
                    Continue(())
                });
            } else if let Some(route) = level.cells_in(&inner.bounds()) {
                let _ = self.search(section, &Windowed(&inner), &mut Search::default(), &mut |block, mask| {
                    set_lanes(mask).for_each(|lane| _ = add((block + lane) as u32));
                    Continue(())
                });
                self.spare_trees.note_waste(cells.cost_of(&route));
                if cells.is_smaller_than(route.size()) {
                    radii.step = f64::INFINITY;
                }
            }
            if radius >= last || list.last().is_some() {
                return list.into_sorted();
            }
        }
    }
}

/// Within a few percent: a third of the exponent.
#[inline]
fn rough_cube_root(x: f64) -> f64 {
    f64::from_bits(x.to_bits() / 3 + (0x2a9f_7893 << 32))
}

//! The search for what is nearest, in rounds that each start afresh.
//!
//! A ball that widens through the levels is fastest where there are boxes all around. When it would cost
//! far more than it has boxes to show, or meets a pile, the search lists the few nearest boxes instead,
//! through the spare trees once those are earned. That list is the same however it is found. If it doesn't
//! settle the matter, the search goes down the spare trees, earned or not. So what a caller is offered, and
//! in which order, depends on its own query alone.

use super::nearest_list::Listed;
use super::radii::Radii;
use super::sections::{Index, Section};
use crate::geometry::Scalar;
use crate::spatial::probe::{Ball, Found, Probe, Ranking, Windowed, radius_around};
use crate::spatial::sorted_grid::level::Level;
use crate::spatial::sorted_grid::route::Route;
use crate::support::math::{max, min};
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
/// Likewise the points that tie with the last one wanted. They show a pile much sooner.
const MOST_TIES: [u64; 2] = [threshold(32, 2) as u64, 1];
/// A longer list would spare a few more searches the building of trees, and take more of the stack.
const LONGEST_LIST: usize = threshold(256, 8);

/// What the caller made of a box.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Verdict {
    Weighed,
    /// It doesn't count, wherever it is.
    Refused,
    /// It is too far. So is any that is farther, or as far with a higher id.
    Beaten,
}

#[derive(Clone, Copy, PartialEq)]
enum Method {
    Ball,
    /// Of so many boxes for each section.
    List(usize),
    Tree,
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
    tied: u64,
}

impl<'a, T: Scalar> NearestSearch<'a, T> {
    /// For the `wanted` nearest boxes within `limit`.
    #[inline]
    pub fn new(index: &'a Index<T>, centre: [T; 3], wanted: usize, limit: T) -> Self {
        let (bounds, level) = (index.bounds(), index.sections.iter().find_map(Section::level));
        let radii = Radii::new(&bounds, level, centre, wanted, radius_around(&bounds, centre, limit));
        Self { index, centre, radii, method: Method::Ball, is_over: false, wanted, refused: 0, offered: 0, tied: 0 }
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
            self.radii.skip_to_last();
        }
        (self.is_over, self.offered, self.tied) = (radius >= self.radii.last, 0, 0);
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
            (Method::List(len), _) if index.may_have_tree(section) => {
                return self.offer_list(section, ball, len, &mut weigh);
            }
            (Method::Tree, _) if self.offer_from_tree(section, ball, &mut weigh) => return Continue(()),
            _ => {}
        }
        let found: Found = &mut |block, mask| {
            let (count, mut all_beaten) = (u64::from(mask.count_ones()), true);
            for verdict in set_lanes(mask).map(|lane| weigh(block + lane)) {
                self.refused += u64::from(verdict == Verdict::Refused);
                all_beaten &= verdict == Verdict::Beaten;
            }
            tally(count as usize);
            // Points that are in the ball and yet beaten are on its very edge.
            (self.offered, self.tied) = (self.offered + count, self.tied + if all_beaten { count } else { 0 });
            let is_pile = self.offered > self.allowance(MOST_OFFERS) || self.tied > self.allowance(MOST_TIES);
            if is_pile && index.points_only && self.method == Method::Ball { self.give_up_ball() } else { Continue(()) }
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
            return self.give_up_ball();
        }
        // Most boxes are read as it is, so a wider ball would cost little more.
        if cells.is_smaller_than(route.size()) && 2 * cells.range().len() > self.index.len() {
            self.radii.skip_to_last();
        }
        Continue(())
    }

    #[cold]
    fn give_up_ball(&mut self) -> ControlFlow<()> {
        self.change_to(match self.wanted {
            wanted if wanted < LONGEST_LIST => Method::List(LONGEST_LIST.min(wanted + wanted / 4 + 3)),
            _ => Method::Tree,
        })
    }

    /// The next round takes in the levels and no more, as distances among them could vanish on the scale
    /// of a far stray. The one after that takes in all.
    #[cold]
    fn change_to(&mut self, method: Method) -> ControlFlow<()> {
        let levels = self.index.sections.iter().filter(|section| section.level().is_some());
        let around = levels.map(|section| radius_around(&section.bounds, self.centre, T::LARGEST)).reduce(max);
        self.radii.skip_to(around.unwrap_or(f64::INFINITY));
        (self.method, self.is_over) = (method, false);
        Break(())
    }

    #[inline(never)]
    fn offer_list(
        &mut self,
        section: &Section<T>,
        ball: &Ball<T>,
        len: usize,
        weigh: &mut dyn FnMut(usize) -> Verdict,
    ) -> ControlFlow<()> {
        let mut slots = [Listed::default(); LONGEST_LIST];
        let list = self.index.list_nearest(section, ball, &mut slots[..len]);
        for listed in list {
            let at = listed.at as usize;
            let keeps_order = || ball.keeps_order_at(ball.offset_to(&self.index.boxes().aabb(at)));
            if listed.measure > ball.limit() || (weigh(at) == Verdict::Beaten && keeps_order()) {
                return Continue(());
            }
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

//! Which entries the lists have.
//!
//! One test decides that, from the two wrapped positions and the image alone, and it gives the same either way round.
//! So lists are mutual, and don't depend on how they were searched for or on what other points there are.

use super::rules::PairRules;
use crate::error::{Error, Fault, Result};
use crate::fronts::points::near::point_at;
use crate::fronts::points::slanted::FARTHEST;
use crate::geometry::{Ghosts, Periods, Scalar, narrow3, widen3};
use crate::spatial::probe::{Ball, Ranking};
use crate::spatial::soa::SoaSlice;
use crate::support::math::{Vec3, length, max, min};
use core::f64::consts::PI;

#[derive(Clone, Copy, Debug)]
pub(super) struct Settings<T> {
    pub cutoff: T,
    pub skin: T,
    pub cap: usize,
    pub half: bool,
    pub every_image: bool,
    pub distances: bool,
}

/// From a point to one of its images.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Shift {
    pub vector: Vec3,
    /// In the caller's edges.
    pub counts: [i32; 3],
    pub image: [i32; 3],
}

impl Shift {
    /// True for one of each two opposite images.
    #[inline(always)]
    pub fn is_forward(&self) -> bool {
        self.image > [0; 3]
    }
}

/// One rebuild's input. Points are named by their offsets in the grid.
pub(super) struct Listing<'a, T: Scalar> {
    pub settings: Settings<T>,
    pub points: SoaSlice<'a, T>,
    pub len: usize,
    pub periods: &'a Periods,
    pub ghosts: Option<&'a Ghosts>,
    pub rules: PairRules<'a, T>,
    /// The least and the greatest.
    pub radius_range: [f64; 2],
}

/// The least and the greatest radius.
pub(super) fn checked_radii<T: Scalar>(rules: &PairRules<T>, len: usize) -> Result<[f64; 2]> {
    let Some(radii) = rules.radii else { return Ok([0.0; 2]) };
    Fault::unless(radii.len() == len, "the number of radii", radii.len() as f64, "that of the points")
        .map_err(Fault::argument)?;
    radii.iter().map(|radius| radius.widen()).enumerate().try_fold(
        [f64::MAX, 0.0],
        |[least, greatest], (at, radius)| {
            Fault::if_negative("radius", radius).map_err(|fault| fault.at(at))?;
            Ok([min(least, radius), max(greatest, radius)])
        },
    )
}

impl<T: Scalar> Settings<T> {
    #[inline(always)]
    pub fn list_radius(&self) -> T {
        self.cutoff + self.skin
    }
}

impl<T: Scalar> Listing<'_, T> {
    #[inline(always)]
    pub fn point(&self, at: usize) -> Vec3 {
        widen3(point_at(&self.points, at))
    }

    #[inline(always)]
    pub fn radius(&self, at: usize) -> T {
        self.rules.radii.map_or(T::NIL, |radii| radii[self.points.ids[at] as usize])
    }

    /// At least how far apart two listed points with these radii can be.
    #[inline(always)]
    pub fn reach(&self, radii: [f64; 2]) -> f64 {
        (radii[0] + radii[1] + self.settings.list_radius().widen()) * (1.0 + 8.0 * T::ROUNDOFF)
    }

    pub fn longest_reach(&self) -> f64 {
        self.reach([self.radius_range[1]; 2])
    }

    /// Whether a neighbour could have more than one image in reach, of which only the nearest is wanted.
    pub fn has_rival_images(&self) -> bool {
        !self.settings.every_image
            && self.periods.sides.iter().any(|&side| side > 0.0 && self.longest_reach() > 0.49 * side)
    }

    /// On each axis, at least the height of any listed offset that is within `reach`.
    pub fn image_reaches(&self, reach: f64) -> Vec3 {
        let nearest = if self.periods.slanted().is_some() { FARTHEST } else { 0.501 };
        self.periods.sides.map(|side| if self.settings.every_image { reach } else { min(reach, nearest * side) })
    }

    /// The image of the second point that is nearest the first.
    #[inline(always)]
    pub fn nearest_image(&self, own: usize, other: usize) -> [i32; 3] {
        self.periods.turns_to_nearest(self.point(other) - self.point(own)).map(|count| -count as i32).into()
    }

    /// Whether the square of any listed distance is within the scalar's range, or too small to matter.
    pub fn is_moderate(&self) -> bool {
        let reach = self.longest_reach();
        (T::SMALLEST_NORMAL / (T::ROUNDOFF * T::ROUNDOFF)..T::RANGE.widen()).contains(&(reach * reach))
    }

    #[inline]
    pub fn shift(&self, image: [i32; 3]) -> Shift {
        if image == [0; 3] {
            return Shift::default();
        }
        let turns = Vec3::from(image.map(f64::from));
        let counts = self
            .periods
            .slant
            .as_ref()
            .map_or(image, |slant| (slant.to_given * turns).map(|count| count as i32).into());
        Shift { vector: self.periods.shift_by(turns), counts, image }
    }

    #[inline(always)]
    pub fn is_near(&self, own: usize, other: usize, shift: &Shift) -> bool {
        let offset = narrow3((self.point(other) - self.point(own)) + shift.vector);
        let within = (self.radius(own) + self.radius(other)) + self.settings.list_radius();
        Ball::new([T::NIL; 3], within).is_some_and(|ball| ball.measure(offset) <= ball.limit())
    }

    /// By their indices.
    #[inline(always)]
    pub fn is_excluded(&self, i: u32, j: u32) -> bool {
        self.rules.excluded.is_some_and(|is_excluded| is_excluded(i.min(j) as usize, i.max(j) as usize))
    }

    /// By its index.
    #[inline(always)]
    pub fn has_list(&self, index: u32) -> bool {
        self.ghosts.is_none_or(|ghosts| (index as usize) < ghosts.owned())
    }

    /// The ghosts, if their ids say which list a pair goes in.
    pub fn halving_ghosts(&self) -> Option<&Ghosts> {
        self.ghosts.filter(|_| self.settings.half)
    }

    /// Refuses at once a periodic box so small that a point's own images would pass the cap.
    pub fn check_own_images(&self) -> Result<()> {
        let (edges, reach) = (self.periods.edges(), self.longest_reach());
        // Along any of the edges, the copies of the box at the images in a ball cover one that is smaller by half a
        // diagonal.
        let images_along = |axes: usize| {
            let lengths = (0..3).filter(|a| axes >> a & 1 == 1).map(|a| length(&edges.column(a).into()));
            let lengths = lengths.filter(|&length| length > 0.0);
            let radius = max(reach - 0.5 * lengths.clone().sum::<f64>(), 0.0);
            lengths.clone().fold([0.0, 2.0, PI, 4.0 * PI / 3.0][lengths.count()], |all, length| all * (radius / length))
        };
        let images = (1..8).map(images_along).fold(0.0, f64::max) - 1.0;
        // A small cap says nothing of exclusions, and any search up to the larger figure ends soon enough.
        if 0.5 * images > max(self.settings.cap as f64, 1e6).min(f64::from(u32::MAX)) {
            return Err(Error::CapExceeded { cap: self.settings.cap });
        }
        Ok(())
    }
}

/// Whether a pair goes in the half list of its first point, by their indices.
#[inline(always)]
pub(super) fn is_held_by(ghosts: &Ghosts, own: u32, other: u32, shift: &Shift) -> bool {
    let (own, other) = (own as usize, other as usize);
    let wins_tie = if own == other { shift.is_forward() } else { own < other };
    ghosts.answers_for(own, other) & (wins_tie | !ghosts.answers_for(other, own))
}

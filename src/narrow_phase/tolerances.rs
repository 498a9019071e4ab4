//! How shallow a contact may be, and how near a spinning one is dated.

use crate::error::{Fault, Result};
use crate::support::math::{max, min};

/// The default tolerance, as a share of the smaller shape's size.
pub(super) const TOLERANCE: f64 = 1e-4;
/// A spinning pair that starts within this share of the tolerance of touching is in contact.
pub(super) const CONTACT: f64 = 1.0 / 16.0;

/// The slop and the tolerance of impacts. Both are lengths.
///
/// ```
/// use sweptgrid::{RigidBody, Sweep, Tolerances};
///
/// // In `f32` the ball is sunk into the floor by a rounding, and meets the edge of the next tile.
/// let tiles = [0.0, 2.0].map(|x| RigidBody::cuboid([x, 0.0, 0.0], [1.0f32; 3]).fixed());
/// let ball = RigidBody::sphere([0.0, 1.3, 0.3], 0.3).with_velocity([5.0, 0.0, 0.0]);
/// let bodies = [&tiles[0], &tiles[1], &ball];
/// assert_eq!(Sweep::default().events(&bodies, 1.0)?.len(), 1);
/// assert!(Sweep::default().with_tolerances(Tolerances::new().with_slop(1e-4)?).events(&bodies, 1.0)?.is_empty());
/// # Ok::<(), sweptgrid::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Tolerances {
    slop: f64,
    tolerance: Option<f64>,
}

impl Tolerances {
    /// No slop, and a tolerance that follows the shapes' sizes, as [`default`](Self::default) gives.
    pub fn new() -> Self {
        Self::default()
    }

    /// Drops the impact of a pair that gets no deeper than `slop` in the step, so that the seams
    /// between tiles are silent. Any other impact is as it would be without it. A quarter of the way
    /// through each other always counts as deep, so no slop lets anything tunnel. Sensors ignore it.
    ///
    /// # Errors
    /// If it is negative or isn't finite.
    pub fn with_slop(self, slop: impl Into<f64>) -> Result<Self> {
        let slop = slop.into();
        Fault::if_negative("the slop", slop).map_err(Fault::argument)?;
        Ok(Self { slop, ..self })
    }

    /// Sets how far from touching a spinning pair may be at its event, and how much deeper one that
    /// starts in contact must get to have one. The default is 1e-4 of the smaller shape's size.
    ///
    /// # Errors
    /// If it isn't positive and finite.
    pub fn with_tolerance(self, tolerance: impl Into<f64>) -> Result<Self> {
        let tolerance = tolerance.into();
        Fault::unless_positive("the tolerance", tolerance).map_err(Fault::argument)?;
        Ok(Self { tolerance: Some(tolerance), ..self })
    }

    /// Zero unless it was set.
    pub fn slop(&self) -> f64 {
        self.slop
    }

    /// `None` unless it was set.
    pub fn tolerance(&self) -> Option<f64> {
        self.tolerance
    }
}

/// The slop of a pair that is so thick along its normal. What is a quarter of the way through would
/// otherwise go on to the other side, a little in each step, with no event.
#[inline]
pub(super) fn slop_within(slop: f64, thickness: f64) -> f64 {
    min(slop, max(0.25 * thickness, 0.0))
}

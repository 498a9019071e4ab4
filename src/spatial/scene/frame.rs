//! Turns moving boxes into what the index holds.
//!
//! Motion is measured against the velocity that most bodies share. A body that then moves little
//! becomes the box that it sweeps. One that moves far becomes a path.

use crate::geometry::{Aabb, Bounded, Scalar, narrow3, widen3};
use crate::narrow_phase::moving_box::MovingBox;
use crate::spatial::probe::Path;
use crate::support::math::{Vec3, max, max_norm, median, min, sample};
use core::array::from_fn;

/// More steadies the medians, at a cost that grows as the square.
const SAMPLES: usize = 96;

/// The values of `Proxy::motion`. A *smeared* body is slow, but along some axis moves by more than its size.
pub(crate) const SLOW: u32 = 0;
pub(crate) const SMEARED: u32 = 1;
pub(crate) const FAST: u32 = 2;
pub(crate) const PLANE: u32 = 3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame<T> {
    pub dt: T,
    pub reference_velocity: [T; 3],
    /// A body is fast if it travels this much more than twice its size.
    fast_travel: T,
    /// The least motion that makes a path.
    pub paths_from: u32,
}

impl<T: Scalar> Frame<T> {
    pub fn at_rest(dt: T) -> Self {
        Self { dt, reference_velocity: [T::NIL; 3], fast_travel: T::NIL, paths_from: FAST }
    }

    pub fn over(self, dt: T) -> Self {
        Self { dt, ..self }
    }

    /// The bodies may be unchecked.
    pub fn fit<B: Bounded<T>>(len: usize, body: &impl Fn(usize) -> B, dt: T) -> Self {
        let motion = |body: B| (body.aabb().centre(), widen3(body.velocity()));
        Self::fit_motions(len, &|at| motion(body(at)), dt)
    }

    /// `motion` gives a body's centre and velocity.
    #[inline(never)]
    fn fit_motions(len: usize, motion: &dyn Fn(usize) -> (Vec3, Vec3), dt: T) -> Self {
        let (mut velocities, mut centres, mut count) = ([[0.0; SAMPLES]; 3], [Vec3::zeros(); SAMPLES], 0);
        for at in sample(len, SAMPLES.min(len.isqrt() + 8)) {
            let (centre, velocity) = motion(at);
            (0..3).for_each(|a| velocities[a][count] = velocity[a]);
            centres[count] = centre;
            count += 1;
        }
        if count == 0 {
            return Self::at_rest(dt);
        }
        // Neighbours in the whole are nearer than in the sample, by the cube root of its share. Among
        // random points the median gap is the spacing over 2.2.
        let (centres, mut gaps) = (&centres[..count], [0.0; SAMPLES]);
        for (gap, centre) in gaps.iter_mut().zip(centres) {
            let distances = centres.iter().map(|other| max_norm(&(other - centre)));
            *gap =
                distances.fold(f64::MAX, |least, distance| if distance > 0.0 { min(distance, least) } else { least });
        }
        let gap = Some(median(&mut gaps[..count])).filter(|&gap| gap < f64::MAX).unwrap_or(0.0);
        let spacing = 2.2 * gap * libm::cbrt(count as f64 / len as f64);
        let reference_velocity = narrow3(Vec3::from_fn(|a, _| median(&mut velocities[a][..count])));
        // A swept box any longer has so many neighbours that a path is cheaper. Set by the `sweep` benchmark.
        Self { dt, reference_velocity, fast_travel: T::narrow(1.5 * spacing), paths_from: FAST }
    }

    /// The box that the body sweeps, and its motion.
    ///
    /// The faces are rounded to nearest. That is monotone, so boxes that overlap still do.
    #[inline(always)]
    pub fn sweep(&self, moving: &MovingBox<T>) -> (Aabb<T>, u32) {
        let (stretch, tiny) = (T::narrow(1.0 + 64.0 * T::ROUNDOFF), T::narrow(T::SMALLEST_NORMAL));
        // Four lanes each, which the compiler keeps in vectors.
        let widened = |[x, y, z]: [T; 3]| [x, y, z, z];
        let (mut low, mut high, velocity, reference_velocity) = (
            widened(moving.aabb.min),
            widened(moving.aabb.max),
            widened(moving.velocity),
            widened(self.reference_velocity),
        );
        let (mut travels, mut sizes) = ([T::NIL; 4], [T::NIL; 4]);
        for a in 0..4 {
            let travel = (velocity[a] - reference_velocity[a]) * self.dt * stretch;
            (travels[a], sizes[a]) = (travel.abs(), high[a] - low[a]);
            low[a] = max(low[a] + min(travel, -tiny), -T::LARGEST);
            high[a] = min(high[a] + max(travel, tiny), T::LARGEST);
        }
        let greatest = |[x, y, z, _]: [T; 4]| max(max(x, y), z);
        let is_smeared = (0..4).fold(false, |any, a| any | (travels[a] > sizes[a])) && Path::can_hold(&moving.aabb);
        let is_fast = is_smeared && greatest(travels) > self.fast_travel + greatest(sizes) * T::narrow(2.0);
        let motion = if is_fast {
            FAST
        } else if is_smeared {
            SMEARED
        } else {
            SLOW
        };
        (Aabb { min: [low[0], low[1], low[2]], max: [high[0], high[1], high[2]] }, motion)
    }

    /// A path that holds the box at every time, with room for the rounding of `sweep`.
    #[inline]
    pub fn path(&self, moving: &MovingBox<T>) -> Path<T> {
        let travel = (widen3(moving.velocity) - widen3(self.reference_velocity)) * self.dt.widen();
        let start = moving.aabb.widened();
        let at = |shift: Vec3| {
            let slack = |a: usize, x: f64| {
                2.0 * T::ROUNDOFF * (x + shift[a]).abs() + 64.0 * f64::EPSILON * shift[a].abs() + T::SMALLEST_NORMAL
            };
            let min = from_fn(|a| start.min[a] + shift[a] - slack(a, start.min[a]));
            let max = from_fn(|a| start.max[a] + shift[a] + slack(a, start.max[a]));
            Aabb::around(&Aabb { min, max }).intersection(&Aabb::everything())
        };
        Path { start: at(Vec3::zeros()), end: at(travel) }
    }
}

/// Undoes the rounding of [`Frame::sweep`], which may leave a box a little too small for any test
/// but that of two swept boxes.
#[inline]
pub(crate) fn padded<T: Scalar>(swept: &Aabb<T>) -> Aabb<T> {
    let slack = from_fn(|a| max(swept.min[a].abs(), swept.max[a].abs()) * T::narrow(32.0 * T::ROUNDOFF));
    swept.grown(slack).intersection(&Aabb::everything())
}

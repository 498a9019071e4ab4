//! Seeded random numbers and vectors.

use sweptgrid::Scalar;
use sweptgrid::nalgebra::{Quaternion, UnitQuaternion, Vector3, convert};

pub type Vec3 = Vector3<f64>;

pub struct Random(fastrand::Rng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn range(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.f64()
    }

    pub fn log_range(&mut self, low: f64, high: f64) -> f64 {
        self.range(low.ln(), high.ln()).exp()
    }

    pub fn below(&mut self, end: usize) -> usize {
        self.0.u64(..end as u64) as usize
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.0.f64() < probability
    }

    pub fn pick<E: Copy>(&mut self, choices: &[E]) -> E {
        choices[self.below(choices.len())]
    }

    pub fn shuffle<E>(&mut self, values: &mut [E]) {
        self.0.shuffle(values);
    }

    /// Uniform in a cube.
    pub fn point(&mut self, low: f64, high: f64) -> Vec3 {
        Vec3::from_fn(|_, _| self.range(low, high))
    }

    pub fn gaussian(&mut self) -> f64 {
        (-2.0 * (1.0 - self.0.f64()).ln()).sqrt() * self.range(0.0, std::f64::consts::TAU).cos()
    }

    pub fn gaussian3(&mut self) -> Vec3 {
        Vec3::from_fn(|_, _| self.gaussian())
    }

    pub fn direction(&mut self) -> Vec3 {
        self.gaussian3().normalize()
    }

    pub fn rotation<T: Scalar>(&mut self) -> UnitQuaternion<T> {
        UnitQuaternion::new_normalize(Quaternion::from_parts(convert(self.gaussian()), cast(self.gaussian3())))
    }
}

pub fn cast<T: Scalar>(v: Vec3) -> Vector3<T> {
    v.map(convert)
}

pub fn wide<T: Scalar>(v: impl Into<[T; 3]>) -> Vec3 {
    v.into().map(Into::into).into()
}

//! Seeded random numbers and vectors.

use std::collections::VecDeque;
use sweptgrid::Scalar;
use sweptgrid::nalgebra::{Quaternion, UnitQuaternion, Vector3, convert};

pub type Vec3 = Vector3<f64>;

/// Draws from a fuzzer's bytes while they last, so that it can steer, and then from a generator.
pub struct Random {
    generator: fastrand::Rng,
    script: VecDeque<u8>,
    fuzzed: bool,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self { generator: fastrand::Rng::with_seed(seed), script: VecDeque::new(), fuzzed: false }
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let seed = bytes.iter().take(8).fold(0, |seed, &byte| seed << 8 | u64::from(byte));
        Self { script: bytes.iter().copied().collect(), fuzzed: true, ..Self::new(seed) }
    }

    /// `seeded` in a property test, and `fuzzed` for a fuzzer, which gains more from many small cases.
    pub fn sized<E>(&self, seeded: E, fuzzed: E) -> E {
        if self.fuzzed { fuzzed } else { seeded }
    }

    fn unit(&mut self) -> f64 {
        let random = self.generator.f64();
        self.script.pop_front().map_or(random, |byte| ((f64::from(byte) + random) / 256.0).min(1.0 - f64::EPSILON))
    }

    /// Any bit pattern, and often a special one.
    pub fn raw<T: Scalar>(&mut self) -> T {
        let bits = (0..8).fold(0, |bits, _| bits << 8 | self.below(256) as u64);
        let (any, largest, smallest) = match size_of::<T>() {
            4 => (f32::from_bits((bits >> 32) as u32).into(), f32::MAX.into(), f32::from_bits(1).into()),
            _ => (f64::from_bits(bits), f64::MAX, f64::from_bits(1)),
        };
        let special = self.pick(&[0.0, -0.0, f64::NAN, f64::INFINITY, largest, -largest, smallest, largest / 1e9]);
        convert(if self.chance(0.25) { special } else { any })
    }

    pub fn range(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.unit()
    }

    pub fn log_range(&mut self, low: f64, high: f64) -> f64 {
        self.range(low.ln(), high.ln()).exp()
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.unit() * end as f64) as usize
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }

    pub fn pick<E: Copy>(&mut self, choices: &[E]) -> E {
        choices[self.below(choices.len())]
    }

    pub fn shuffle<E>(&mut self, values: &mut [E]) {
        self.generator.shuffle(values);
    }

    /// Uniform in a cube.
    pub fn point(&mut self, low: f64, high: f64) -> Vec3 {
        Vec3::from_fn(|_, _| self.range(low, high))
    }

    pub fn gaussian(&mut self) -> f64 {
        (-2.0 * (1.0 - self.unit()).ln()).sqrt() * self.range(0.0, std::f64::consts::TAU).cos()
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

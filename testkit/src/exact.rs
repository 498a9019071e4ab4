//! Exact rational arithmetic on floating-point input, for judging sphere pairs and deforming elements.

use num_bigint::BigInt;
use num_traits::Float;
use std::cmp::Ordering;
use std::ops::{Add, Mul, Sub};

/// An integer times a power of two. Sums and products of floats are all of this form.
#[derive(Clone, Debug)]
pub struct Exact(BigInt, i32);

impl From<f64> for Exact {
    fn from(x: f64) -> Self {
        let (mantissa, exponent, sign) = x.integer_decode();
        Self(BigInt::from(mantissa) * sign, if mantissa == 0 { 0 } else { exponent.into() })
    }
}

impl Exact {
    fn aligned(&self, other: &Self) -> (BigInt, BigInt, i32) {
        let exponent = self.1.min(other.1);
        (&self.0 << (self.1 - exponent), &other.0 << (other.1 - exponent), exponent)
    }

    /// The numbers as integers times the greatest power of two that serves them all, and its exponent.
    pub fn in_one_unit(numbers: &[Self]) -> (Vec<BigInt>, i32) {
        let lowest_bit = |number: &Self| Some(number.1 + number.0.trailing_zeros()? as i32);
        let unit = numbers.iter().filter_map(lowest_bit).min().unwrap_or(0);
        let whole = |number: &Self| &number.0 << (number.1 - unit).max(0) >> (unit - number.1).max(0);
        (numbers.iter().map(whole).collect(), unit)
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        let (a, b, _) = self.aligned(other);
        a.cmp(&b)
    }
}

impl Add for &Exact {
    type Output = Exact;
    fn add(self, other: Self) -> Exact {
        let (a, b, exponent) = self.aligned(other);
        Exact(a + b, exponent)
    }
}

impl Sub for &Exact {
    type Output = Exact;
    fn sub(self, other: Self) -> Exact {
        let (a, b, exponent) = self.aligned(other);
        Exact(a - b, exponent)
    }
}

impl Mul for &Exact {
    type Output = Exact;
    fn mul(self, other: Self) -> Exact {
        Exact(&self.0 * &other.0, self.1 + other.1)
    }
}

/// The squared distance of two moving points, `a t^2 + 2 b t + c`.
pub struct Separation([Exact; 3]);

impl Separation {
    pub fn new(positions: [[f64; 3]; 2], velocities: [[f64; 3]; 2]) -> Self {
        let difference = |[a, b]: [[f64; 3]; 2]| [0, 1, 2].map(|k| &Exact::from(b[k]) - &Exact::from(a[k]));
        let dot = |a: &[Exact; 3], b: &[Exact; 3]| &(&(&a[0] * &b[0]) + &(&a[1] * &b[1])) + &(&a[2] * &b[2]);
        let (r, v) = (difference(positions), difference(velocities));
        Self([dot(&v, &v), dot(&r, &v), dot(&r, &r)])
    }

    /// How the distance at `time` compares with `distance`, which must not be negative.
    pub fn at(&self, time: f64, distance: &Exact) -> Ordering {
        let ([a, b, c], t) = (&self.0, &Exact::from(time));
        (&(&(&(a * t) + &(b + b)) * t) + c).compare(&(distance * distance))
    }

    /// How the least distance in `[0, until]` compares with `distance`.
    pub fn least(&self, until: f64, distance: &Exact) -> Ordering {
        let ([a, b, c], zero) = (&self.0, &Exact::from(0.0));
        if b.compare(zero).is_ge() {
            self.at(0.0, distance)
        } else if (&(a * &Exact::from(until)) + b).compare(zero).is_le() {
            self.at(until, distance)
        } else {
            (&(a * c) - &(b * b)).compare(&(a * &(distance * distance)))
        }
    }
}

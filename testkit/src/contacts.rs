//! Whether two deforming elements touch in a span of time, with no rounding and no tolerance.
//!
//! The crate works with cross products, and traps roots between ticks. This takes each choice of corners from
//! both elements, solves for the nearest points of their spans with Gram determinants, and counts roots.

use crate::elements::{Kind, Query};
use crate::exact::Exact;
use crate::sturm::{Instant, Polynomial};
use num_bigint::BigInt;

type Vector = [Polynomial; 3];

pub struct Contacts(Vec<Choice>);

/// Some corners of each element.
struct Choice {
    /// Not positive while their spans are within the separation.
    excess: Polynomial,
    /// The Gram determinant, and then that times each corner's weight in the nearest points.
    weights: Vec<Polynomial>,
}

impl Contacts {
    pub fn new(query: &Query, separation: &Exact) -> Self {
        let numbers = query.start.iter().chain(&query.end).flatten().map(|&x| Exact::from(x));
        let (integers, _) = Exact::in_one_unit(&numbers.chain([separation.clone()]).collect::<Vec<_>>());
        let moving = |at: usize| Polynomial::new(vec![integers[at].clone(), &integers[at + 12] - &integers[at]]);
        let between = |from: usize, to: usize| [0, 1, 2].map(|axis| &moving(3 * to + axis) - &moving(3 * from + axis));
        let squared = Polynomial::new(vec![integers[24].pow(2)]);
        let split = if query.kind == Kind::VertexFace { 1 } else { 2 };
        let choice = |set: usize| {
            let (own, other): (Vec<_>, Vec<_>) = (0..4).filter(|k| set >> k & 1 == 1).partition(|&k| k < split);
            let ((&first, own), (&second, other)) = (own.split_first()?, other.split_first()?);
            // The points' difference is the offset less the weighted ways.
            let ways = own.iter().map(|&k| between(first, k)).chain(other.iter().map(|&k| between(k, second)));
            Some(Choice::new(&between(first, second), &ways.collect::<Vec<_>>(), own.len(), &squared))
        };
        Self((0..16).filter_map(choice).collect())
    }

    pub fn at(&self, time: &Exact) -> bool {
        let at = instant(time, 0);
        let signs = |choice: &Choice| choice.weights.iter().map(|weight| weight.sign(&at)).collect::<Vec<_>>();
        self.0.iter().any(|choice| choice.excess.sign(&at) <= 0 && are_inside(&signs(choice)))
    }

    /// In `[0, time)`. Contact begins at 0, or as some choice's excess comes to zero.
    pub fn before(&self, time: &Exact) -> bool {
        let zero = Exact::from(0.0);
        let span = [&instant(&zero, 1), &instant(time, -1)];
        let begins =
            |choice: &Choice| !choice.excess.is_zero() && choice.excess.has_root(span, &choice.weights, &are_inside);
        time.compare(&zero).is_gt() && (self.at(&zero) || self.0.iter().any(begins))
    }

    /// In `[0, time]`.
    pub fn by(&self, time: &Exact) -> bool {
        self.at(time) || self.before(time)
    }
}

fn instant(time: &Exact, side: i32) -> Instant {
    let (mut integers, exponent) = Exact::in_one_unit(&[Exact::from(1.0), time.clone()]);
    Instant { numerator: integers.remove(1), bits: exponent.unsigned_abs() as usize, side }
}

fn are_inside(signs: &[i32]) -> bool {
    signs[0] > 0 && signs.iter().all(|&sign| sign >= 0)
}

impl Choice {
    /// The first `own` ways are those of the first element.
    fn new(offset: &Vector, ways: &[Vector], own: usize, squared_separation: &Polynomial) -> Self {
        let dot = |a: &Vector, b: &Vector| (0..3).fold(Polynomial::default(), |sum, k| &sum + &(&a[k] * &b[k]));
        let gram: Vec<Vec<_>> = ways.iter().map(|a| ways.iter().map(|b| dot(a, b)).collect()).collect();
        let pulls: Vec<_> = ways.iter().map(|way| dot(way, offset)).collect();
        let by_cramer = |k: usize| {
            let mut rows = gram.clone();
            rows[k].clone_from(&pulls);
            determinant(&rows)
        };
        let (whole, shares) = (determinant(&gram), (0..ways.len()).map(by_cramer).collect::<Vec<_>>());
        let excess = &whole * &(&dot(offset, offset) - squared_separation);
        let excess = shares.iter().zip(&pulls).fold(excess, |excess, (share, pull)| &excess - &(share * pull));
        let elements = [&shares[..own], &shares[own..]].into_iter().filter(|shares| !shares.is_empty());
        let rests = elements.map(|shares| shares.iter().fold(whole.clone(), |rest, share| &rest - share));
        Self { excess, weights: [whole.clone()].into_iter().chain(rests).chain(shares.iter().cloned()).collect() }
    }
}

fn determinant(rows: &[Vec<Polynomial>]) -> Polynomial {
    match rows {
        [] => Polynomial::new(vec![BigInt::from(1)]),
        [only] => only[0].clone(),
        [first, second] => &(&first[0] * &second[1]) - &(&first[1] * &second[0]),
        _ => unreachable!("four points have two ways at most"),
    }
}

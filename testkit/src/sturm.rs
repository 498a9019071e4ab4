//! Exact signs of integer polynomials at each other's roots, by the theorems of Sturm and Tarski.

use num_bigint::BigInt;
use num_traits::{Signed, Zero};
use std::ops::{Add, Mul, Sub};

/// The constant term first. The last isn't zero.
#[derive(Clone, Debug, Default)]
pub struct Polynomial(Vec<BigInt>);

/// The time `numerator / 2^bits`, or just before or after it.
#[derive(Clone, Debug)]
pub struct Instant {
    pub numerator: BigInt,
    pub bits: usize,
    /// -1, 0 or 1.
    pub side: i32,
}

impl Instant {
    /// Just after the middle.
    fn halfway_to(&self, other: &Self) -> Self {
        let bits = self.bits.max(other.bits);
        let numerator = (&self.numerator << (bits - self.bits)) + (&other.numerator << (bits - other.bits));
        Self { numerator, bits: bits + 1, side: 1 }
    }
}

impl Polynomial {
    pub fn new(mut terms: Vec<BigInt>) -> Self {
        while terms.last().is_some_and(Zero::is_zero) {
            terms.pop();
        }
        Self(terms)
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    fn convolved(&self, other: &Self) -> Self {
        let term = |k: usize| (0..=k).filter_map(|i| Some(self.0.get(i)? * other.0.get(k - i)?)).sum();
        Self::new((0..self.0.len() + other.0.len()).map(term).collect())
    }

    fn derivative(&self) -> Self {
        Self(self.0.iter().enumerate().skip(1).map(|(power, term)| term * power).collect())
    }

    /// Beside a root, the first derivative that isn't zero decides.
    pub fn sign(&self, at: &Instant) -> i32 {
        let terms = self.0.iter().rev().enumerate();
        let value = terms.fold(BigInt::ZERO, |value, (k, term)| value * &at.numerator + (term << (k * at.bits)));
        if value.is_zero() && at.side != 0 && !self.is_zero() {
            return at.side * self.derivative().sign(at);
        }
        i32::from(value.is_positive()) - i32::from(value.is_negative())
    }

    fn leading(&self) -> &BigInt {
        self.0.last().expect("it isn't zero")
    }

    /// The remainder, times the divisor's leading magnitude for each step of the division.
    fn remainder(&self, divisor: &Self) -> Self {
        let (mut terms, lead) = (self.0.clone(), divisor.leading().abs());
        while terms.len() >= divisor.0.len() {
            let top = terms.pop().expect("the divisor isn't zero") * divisor.leading().signum();
            terms.iter_mut().for_each(|term| *term *= &lead);
            terms.iter_mut().rev().zip(divisor.0.iter().rev().skip(1)).for_each(|(term, other)| *term -= &top * other);
        }
        Self::new(terms)
    }

    /// Whether it has a root between two instants at which `accept` takes the signs of `others`. The instants must
    /// be beside their times, and in order.
    pub fn has_root(&self, [from, to]: [&Instant; 2], others: &[Self], accept: &dyn Fn(&[i32]) -> bool) -> bool {
        let slope = self.derivative();
        let (roots, mut spans, mut chains) = (Chain::new(self, &slope), vec![[from.clone(), to.clone()]], None);
        while let Some([from, to]) = spans.pop() {
            match roots.index(&from, &to) {
                0 => {}
                1 => {
                    let chain = |other| Chain::new(self, &(&slope * other));
                    let chains = chains.get_or_insert_with(|| others.iter().map(chain).collect::<Vec<_>>());
                    if accept(&chains.iter().map(|chain| chain.index(&from, &to)).collect::<Vec<_>>()) {
                        return true;
                    }
                }
                _ => spans.extend([[from.halfway_to(&to), to.clone()], [from.clone(), from.halfway_to(&to)]]),
            }
        }
        false
    }
}

/// The signed remainders of `p` and `p' q`. Their index over a span is the sum of the signs of `q` at the distinct
/// roots of `p` in it.
struct Chain(Vec<Polynomial>);

impl Chain {
    /// Each is divided by the factor that Collins's subresultants are known to have, which keeps the numbers short.
    fn new(first: &Polynomial, second: &Polynomial) -> Self {
        let (mut chain, mut next) = (vec![first.clone()], second.remainder(first));
        let (mut g, mut h) = (BigInt::from(1), BigInt::from(1));
        while !next.is_zero() {
            let last = chain.last().expect("it starts with one");
            let fall = (last.0.len() - next.0.len()) as u32;
            let factor = -&g * h.pow(fall);
            let after = Polynomial(last.remainder(&next).0.iter().map(|term| term / &factor).collect());
            g = next.leading().abs();
            h = g.pow(fall) / h.pow(fall - 1);
            chain.push(std::mem::replace(&mut next, after));
        }
        Self(chain)
    }

    fn index(&self, from: &Instant, to: &Instant) -> i32 {
        let changes = |at| {
            let signs: Vec<_> = self.0.iter().map(|polynomial| polynomial.sign(at)).collect();
            signs.windows(2).filter(|pair| pair[0] != pair[1]).count() as i32
        };
        changes(from) - changes(to)
    }
}

impl Add for &Polynomial {
    type Output = Polynomial;
    fn add(self, other: Self) -> Polynomial {
        let term = |k| self.0.get(k).unwrap_or(&BigInt::ZERO) + other.0.get(k).unwrap_or(&BigInt::ZERO);
        Polynomial::new((0..self.0.len().max(other.0.len())).map(term).collect())
    }
}

impl Sub for &Polynomial {
    type Output = Polynomial;
    fn sub(self, other: Self) -> Polynomial {
        self.add(&Polynomial(other.0.iter().map(|term| -term).collect()))
    }
}

impl Mul for &Polynomial {
    type Output = Polynomial;
    fn mul(self, other: Self) -> Polynomial {
        self.convolved(other)
    }
}

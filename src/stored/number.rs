//! Ways to write a number.

use crate::geometry::Scalar;
use alloc::string::String;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// What stands for a `T` in a form.
pub(super) trait Number<T>: Sized {
    fn of(value: T) -> Self;

    fn value(self) -> T;

    fn all<const N: usize>(values: impl Into<[T; N]>) -> [Self; N] {
        values.into().map(Self::of)
    }

    fn values<const N: usize>(numbers: [Self; N]) -> [T; N] {
        numbers.map(Self::value)
    }
}

impl<T: Scalar> Number<T> for T {
    fn of(value: T) -> Self {
        value
    }

    fn value(self) -> T {
        self
    }
}

/// A number that comes back with the very same bits. In a format for people it is a string, as some of their
/// readers round the last digit of a number, and some have no infinity.
#[derive(Clone, Copy, Default)]
pub(super) struct Exact(pub f64);

impl<T: Scalar> Number<T> for Exact {
    fn of(value: T) -> Self {
        Self(value.widen())
    }

    fn value(self) -> T {
        T::narrow(self.0)
    }
}

impl Serialize for Exact {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(&format_args!("{:?}", self.0))
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Exact {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            String::deserialize(deserializer)?.parse().map(Self).map_err(serde::de::Error::custom)
        } else {
            f64::deserialize(deserializer).map(Self)
        }
    }
}

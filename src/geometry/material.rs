//! How rough a body is.

use super::scalar::Scalar;
use crate::error::Fault;
use crate::support::math::max;

/// All zero for a smooth body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Material<T = f64> {
    pub friction: T,
    pub tangential_restitution: T,
    pub rolling_resistance: T,
}

impl<T: Scalar> Material<T> {
    pub const SMOOTH: Self = Self { friction: T::NIL, tangential_restitution: T::NIL, rolling_resistance: T::NIL };

    pub fn map<U>(self, convert: impl Fn(T) -> U) -> Material<U> {
        Material {
            friction: convert(self.friction),
            tangential_restitution: convert(self.tangential_restitution),
            rolling_resistance: convert(self.rolling_resistance),
        }
    }

    pub fn check(&self) -> Result<(), Fault> {
        let Material { friction, tangential_restitution: bounce, rolling_resistance } = self.map(T::widen);
        Fault::if_negative("friction", friction)?;
        Fault::unless((0.0..=1.0).contains(&bounce), "tangential restitution", bounce, "from 0 to 1")?;
        Fault::if_negative("rolling resistance", rolling_resistance)
    }
}

impl Material {
    /// That of a contact between the two.
    #[inline]
    pub fn with(&self, other: &Self) -> Self {
        Self {
            friction: max(self.friction, other.friction),
            tangential_restitution: max(self.tangential_restitution, other.tangential_restitution),
            rolling_resistance: max(self.rolling_resistance, other.rolling_resistance),
        }
    }

    /// Whether a contact of it can change a spin.
    #[inline]
    pub fn is_rough(&self) -> bool {
        self.friction > 0.0 || self.rolling_resistance > 0.0
    }
}

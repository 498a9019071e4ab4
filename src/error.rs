//! The crate's one error type.

use alloc::{format, string::String};
use core::fmt;

/// A result whose error is this crate's [`Error`].
pub type Result<V, E = Error> = core::result::Result<V, E>;

/// Why a call was refused, or why a [`Stepper`](crate::Stepper) stopped short.
///
/// A call that refuses its input changes no later answer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A field of a body or point is out of range.
    #[non_exhaustive]
    InvalidBody {
        /// The body at fault.
        body: BodyName,
        /// The field at fault.
        field: &'static str,
        /// The offending number.
        value: f64,
        /// What the field must be.
        expected: &'static str,
    },
    /// An argument or setting is out of range.
    #[non_exhaustive]
    InvalidArgument {
        /// The argument at fault.
        name: &'static str,
        /// The offending number.
        value: f64,
        /// What the argument must be.
        expected: &'static str,
    },
    /// No body has this index or key.
    #[non_exhaustive]
    UnknownBody {
        /// The index or key that was asked for.
        body: BodyName,
    },
    /// The stepper cannot move this body exactly.
    #[non_exhaustive]
    Unsupported {
        /// The body at fault.
        body: BodyName,
        /// What about it is unsupported.
        reason: &'static str,
    },
    /// There are more results than the cap allows in memory.
    #[non_exhaustive]
    CapExceeded {
        /// The cap in force.
        cap: usize,
    },
    /// The stepper used up its event budget. Call it again to go on.
    #[non_exhaustive]
    BudgetSpent {
        /// The time reached.
        time: f64,
        /// The budget in force.
        budget: u64,
    },
    /// A sphere has no room left to move. Edit the scene to go on.
    #[non_exhaustive]
    Crushed {
        /// The time reached.
        time: f64,
        /// The index of the sphere.
        body: usize,
    },
    /// A face of a mesh has an index or a vertex that is out of range.
    #[non_exhaustive]
    InvalidFace {
        /// The position of the face in the input.
        face: usize,
        /// What of it is at fault.
        field: &'static str,
        /// The offending number.
        value: f64,
        /// What that must be.
        expected: &'static str,
    },
}

/// How an [`Error`] names a body.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BodyName {
    /// Its position in the input.
    Index(usize),
    /// The `Debug` form of its key.
    Key(String),
}

impl BodyName {
    pub(crate) fn key(key: impl fmt::Debug) -> Self {
        Self::Key(format!("{key:?}"))
    }
}

impl fmt::Display for BodyName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => write!(f, "body {index}"),
            Self::Key(key) => write!(f, "body {key}"),
        }
    }
}

/// Prints a widened `f32` as its author wrote it.
struct Number(f64);

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 as f32 {
            narrow if f64::from(narrow) == self.0 => write!(f, "{narrow:?}"),
            _ => write!(f, "{:?}", self.0),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidBody { body, field, value, expected } => {
                write!(f, "{body}: {field} is {}, but must be {expected}", Number(*value))
            }
            Self::InvalidArgument { name, value, expected } => {
                write!(f, "{name} is {}, but must be {expected}", Number(*value))
            }
            Self::UnknownBody { body } => write!(f, "there is no {body}"),
            Self::Unsupported { body, reason } => write!(
                f,
                "{body}: the stepper cannot step {reason} exactly; use `Sweep` for its events and apply your own response"
            ),
            Self::CapExceeded { cap } => {
                write!(f, "more results than the limit of {cap}; raise the cap, or stream them with a visitor")
            }
            Self::BudgetSpent { time, budget } => {
                write!(f, "the budget of {budget} events ran out at time {time}; advance again to go on")
            }
            Self::Crushed { time, body } => {
                write!(f, "body {body} is crushed at time {time}: it has no room to move")
            }
            Self::InvalidFace { face, field, value, expected } => {
                write!(f, "face {face}: {field} is {}, but must be {expected}", Number(*value))
            }
        }
    }
}

impl core::error::Error for Error {}

/// A bad number, before it is known whose it is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fault {
    pub field: &'static str,
    pub value: f64,
    pub expected: &'static str,
}

impl Fault {
    #[inline]
    pub fn unless(ok: bool, field: &'static str, value: f64, expected: &'static str) -> Result<(), Self> {
        if ok { Ok(()) } else { Err(Self { field, value, expected }) }
    }

    pub fn unless_positive(field: &'static str, value: f64) -> Result<(), Self> {
        Self::unless(value > 0.0 && value.is_finite(), field, value, "positive and finite")
    }

    pub fn if_negative(field: &'static str, value: f64) -> Result<(), Self> {
        Self::unless(value >= 0.0 && value.is_finite(), field, value, "finite and not negative")
    }

    pub fn at(self, index: usize) -> Error {
        self.of(BodyName::Index(index))
    }

    pub fn of(self, body: BodyName) -> Error {
        Error::InvalidBody { body, field: self.field, value: self.value, expected: self.expected }
    }

    pub fn in_face(self, face: usize) -> Error {
        Error::InvalidFace { face, field: self.field, value: self.value, expected: self.expected }
    }

    pub fn argument(self) -> Error {
        Error::InvalidArgument { name: self.field, value: self.value, expected: self.expected }
    }
}

/// Ids are 32-bit, with room for padding and sentinels.
pub(crate) fn check_count(count: usize) -> Result<()> {
    Fault::unless(count <= 1 << 30, "the number of bodies", count as f64, "within the limit of 2^30")
        .map_err(Fault::argument)
}

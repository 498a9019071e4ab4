//! The error that all ranks share.

use std::fmt;
use sweptgrid::BodyName;

/// A result whose error is this crate's [`Error`].
pub type Result<V, E = Error> = std::result::Result<V, E>;

/// Why a collective call failed. It is the same on every rank.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The lowest rank that met a fault.
    pub rank: usize,
    /// The global id of the body at fault, if one is.
    pub id: Option<u64>,
    /// What is wrong.
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.id {
            Some(id) => write!(f, "rank {}: body {id}: {}", self.rank, self.message),
            None => write!(f, "rank {}: {}", self.rank, self.message),
        }
    }
}

impl std::error::Error for Error {}

/// What one rank met, before the others know.
#[derive(Debug)]
pub(crate) struct Fault {
    pub id: Option<u64>,
    pub message: String,
}

impl Fault {
    pub fn of_body(id: u64, message: impl fmt::Display) -> Self {
        Self { id: Some(id), message: message.to_string() }
    }

    /// Names a body by its id, in place of its index among these.
    pub fn of(error: sweptgrid::Error, ids: &[u64]) -> Self {
        match error {
            sweptgrid::Error::InvalidBody { body: BodyName::Index(index), field, value, expected, .. } => {
                Self::of_body(ids[index], format_args!("{field} is {value:?}, but must be {expected}"))
            }
            error => Self { id: None, message: error.to_string() },
        }
    }
}

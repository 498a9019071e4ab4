//! Errors and panics, as a status and a message.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use sweptgrid::{BodyName, Error};

/// How a call ended. Any value but `SWG_OK` is a failure, and a later release may add to them.
pub type swg_status = i32;

/// It did what was asked.
pub const SWG_OK: swg_status = 0;
/// A pointer that is needed is null.
pub const SWG_NULL_POINTER: swg_status = 1;
/// An argument, a setting, a stride or the size of a struct is out of range.
pub const SWG_INVALID_ARGUMENT: swg_status = 2;
/// A field of a body or point is out of range.
pub const SWG_INVALID_BODY: swg_status = 3;
/// A face of a mesh has an index or a vertex that is out of range.
pub const SWG_INVALID_FACE: swg_status = 4;
/// No body has this index or key.
pub const SWG_UNKNOWN_BODY: swg_status = 5;
/// The buffer is full, and `*count` says how many results there are. None is lost: ask again with more room.
pub const SWG_BUFFER_TOO_SMALL: swg_status = 6;
/// There are more results than the cap allows in memory.
pub const SWG_CAP_EXCEEDED: swg_status = 7;
/// The call cannot take this kind of body, or the program was built with a later header than the library's.
pub const SWG_UNSUPPORTED: swg_status = 8;
/// The stepper used up its event budget. Call it again to go on.
pub const SWG_BUDGET_SPENT: swg_status = 9;
/// A sphere has no room left to move. Edit the scene to go on.
pub const SWG_CRUSHED: swg_status = 10;
/// The object is in use, as when a callback tries to change the one that it was called from.
pub const SWG_BUSY: swg_status = 11;
/// A bug in the library. An object that it was changing refuses all further calls, but can be freed.
pub const SWG_INTERNAL_ERROR: swg_status = 12;

pub(crate) type Result<V = ()> = std::result::Result<V, Failure>;

/// Boxed, so that a `Result` fits a register.
pub(crate) struct Failure(Box<Details>);

struct Details {
    status: swg_status,
    message: String,
    subject: u64,
}

impl Failure {
    #[cold]
    pub fn new(status: swg_status, message: impl Display) -> Self {
        Self(Box::new(Details { status, message: message.to_string(), subject: u64::MAX }))
    }

    #[cold]
    pub fn null(name: &str) -> Self {
        Self::new(SWG_NULL_POINTER, format_args!("{name} is a null pointer"))
    }

    #[cold]
    pub fn argument(name: &str, value: impl Display, expected: impl Display) -> Self {
        Self::new(SWG_INVALID_ARGUMENT, format_args!("{name} is {value}, but must be {expected}"))
    }

    #[cold]
    pub fn unknown_body(id: u64) -> Self {
        Self::new(SWG_UNKNOWN_BODY, format_args!("there is no body {id}")).about(id)
    }

    /// Blames the body that the call knows by this name.
    #[cold]
    pub fn of(mut self, name: impl Display) -> Self {
        self.0.message = format!("{name}: {}", self.0.message);
        if self.0.status == SWG_INVALID_ARGUMENT {
            self.0.status = SWG_INVALID_BODY;
        }
        self
    }

    /// Blames the body with this index or key.
    #[cold]
    pub fn of_body(self, id: u64) -> Self {
        self.of(format_args!("body {id}")).about(id)
    }

    /// Blames one of an array of arguments.
    #[cold]
    pub fn in_row(mut self, name: &str, row: usize) -> Self {
        self.0.message = format!("{name} {row}: {}", self.0.message);
        self.about(row as u64)
    }

    fn about(mut self, subject: u64) -> Self {
        self.0.subject = subject;
        self
    }

    #[cold]
    fn of_panic(panic: Box<dyn Any + Send>) -> Self {
        let text = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
        Self::new(SWG_INTERNAL_ERROR, format_args!("a bug in sweptgrid: {}", text.unwrap_or("it panicked")))
    }

    #[cold]
    fn record(self) -> swg_status {
        let Details { status, message, subject } = *self.0;
        let message = CString::new(message.replace('\0', " ")).unwrap_or_default();
        // It is gone if the thread is already ending.
        let _ = LAST.try_with(|last| last.replace(Some((message, subject))));
        status
    }
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        let id = |name: &BodyName| match name {
            BodyName::Index(index) => Some(*index as u64),
            BodyName::Key(key) => key.parse().ok(),
            _ => None,
        };
        let (status, subject) = match &error {
            Error::InvalidBody { body, .. } => (SWG_INVALID_BODY, id(body)),
            Error::InvalidFace { face, .. } => (SWG_INVALID_FACE, Some(*face as u64)),
            Error::UnknownBody { body, .. } => (SWG_UNKNOWN_BODY, id(body)),
            Error::Unsupported { body, .. } => (SWG_UNSUPPORTED, id(body)),
            Error::CapExceeded { .. } => (SWG_CAP_EXCEEDED, None),
            Error::BudgetSpent { .. } => (SWG_BUDGET_SPENT, None),
            Error::Crushed { body, .. } => (SWG_CRUSHED, Some(*body as u64)),
            _ => (SWG_INVALID_ARGUMENT, None),
        };
        Self::new(status, error).about(subject.unwrap_or(u64::MAX))
    }
}

thread_local! {
    static LAST: RefCell<Option<(CString, u64)>> = const { RefCell::new(None) };
}

/// The body of every call. It may assert unwind safety, as `handle::write` retires an object that a panic left.
#[inline(always)]
pub(crate) fn guard(call: impl FnOnce() -> Result) -> swg_status {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => SWG_OK,
        Ok(Err(failure)) => failure.record(),
        Err(panic) => Failure::of_panic(panic).record(),
    }
}

/// The message of this thread's last failure, or an empty string. It is valid until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn swg_error_message() -> *const c_char {
    let message = LAST.try_with(|last| last.borrow().as_ref().map(|(message, _)| message.as_ptr()));
    message.ok().flatten().unwrap_or(c"".as_ptr())
}

/// The index or key of the body, point, face or ray that this thread's last failure names, or `UINT64_MAX`.
#[unsafe(no_mangle)]
pub extern "C" fn swg_error_subject() -> u64 {
    LAST.try_with(|last| last.borrow().as_ref().map(|(_, subject)| *subject)).ok().flatten().unwrap_or(u64::MAX)
}

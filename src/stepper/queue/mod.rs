//! What happens next.

pub(super) mod event;
pub(super) mod event_queue;

//! The module's exports. The page writes a request where `reserve` says, calls `respond`, and reads the reply.

#![allow(unsafe_code, reason = "an export needs its plain name")]

use crate::session::{Reply, Session};
use crate::support::host;
use std::cell::RefCell;

#[derive(Default)]
struct Mailbox {
    session: Session,
    /// JSON: the request, and then the reply.
    text: Vec<u8>,
    /// It owns the arrays that the text points to.
    reply: Option<Reply>,
}

thread_local! {
    static MAILBOX: RefCell<Mailbox> = {
        std::panic::set_hook(Box::new(|panic| {
            let message = panic.to_string();
            host::panicked(message.as_ptr(), message.len());
        }));
        RefCell::default()
    };
}

/// Gives the address of room for so many bytes of text. What was there stays, so this also finds the reply.
#[unsafe(no_mangle)]
pub extern "C" fn reserve(length: usize) -> *mut u8 {
    MAILBOX.with_borrow_mut(|Mailbox { text, .. }| {
        text.resize(length, 0);
        text.as_mut_ptr()
    })
}

/// Replaces the request with its reply, and gives the length of that.
#[unsafe(no_mangle)]
pub extern "C" fn respond() -> usize {
    MAILBOX.with_borrow_mut(|Mailbox { session, text, reply }| {
        let reply = reply.insert(session.respond(text));
        *text = serde_json::to_vec(reply).expect("a reply is plain data");
        text.len()
    })
}

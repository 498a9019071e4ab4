//! The event-driven stepper.

mod admit;
mod advance;
mod bodies;
mod contact;
mod engine;
mod options;
mod report;

pub use advance::Stepper;
pub use contact::Contact;
pub use options::StepperBuilder;
pub use report::Report;

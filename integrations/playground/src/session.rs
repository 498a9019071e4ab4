//! Hands each request to its view.

use crate::support::input::Result;
use crate::{stepper, structures, tunnelling};
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Request {
    Structures(structures::Request),
    Tunnelling(tunnelling::Request),
    Stepper(stepper::Request),
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Reply {
    Structures(structures::Frame),
    Tunnelling(Box<tunnelling::Frame>),
    Stepper(stepper::Frame),
    Failure { error: String },
}

#[derive(Default)]
pub struct Session {
    structures: structures::View,
    tunnelling: tunnelling::View,
    stepper: stepper::View,
}

impl Session {
    pub fn respond(&mut self, json: &[u8]) -> Reply {
        self.frame(json).unwrap_or_else(|error| Reply::Failure { error: error.to_string() })
    }

    fn frame(&mut self, json: &[u8]) -> Result<Reply> {
        Ok(match serde_json::from_slice(json)? {
            Request::Structures(request) => Reply::Structures(self.structures.frame(&request)?),
            Request::Tunnelling(request) => Reply::Tunnelling(Box::new(self.tunnelling.frame(&request)?)),
            Request::Stepper(request) => Reply::Stepper(self.stepper.frame(&request)?),
        })
    }
}

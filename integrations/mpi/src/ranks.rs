//! All talk between ranks. Every call here is collective, and none can fail on one rank alone.

use crate::error::{Error, Fault, Result};
use mpi::collective::SystemOperation;
use mpi::request::{WaitGuard, scope};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Equivalence, Root, Source};
use std::fmt::Debug;

/// MPI counts a message's elements in 31 bits.
const LONGEST_MESSAGE: usize = 1 << 30;

/// A communicator of our own, so that no message is mistaken for one of the caller's.
pub(crate) struct Ranks {
    communicator: SimpleCommunicator,
    pub own: usize,
    pub count: usize,
}

impl Ranks {
    pub fn new(communicator: &impl Communicator) -> Self {
        let communicator = communicator.duplicate();
        Self { own: communicator.rank() as usize, count: communicator.size() as usize, communicator }
    }

    pub fn reduce<V: Equivalence + Copy>(&self, values: &[V], operation: SystemOperation) -> Vec<V> {
        let mut all = values.to_vec();
        self.communicator.all_reduce_into(values, &mut all[..], operation);
        all
    }

    pub fn any(&self, holds: bool) -> bool {
        self.reduce(&[u8::from(holds)], SystemOperation::max())[0] > 0
    }

    /// Each rank's values.
    pub fn gather<const N: usize>(&self, values: [f64; N]) -> Vec<[f64; N]> {
        let mut all = vec![values; self.count];
        self.communicator.all_gather_into(&values[..], all.as_flattened_mut());
        all
    }

    fn broadcast(&self, root: usize, mut bytes: Vec<u8>) -> Vec<u8> {
        let (root, mut len) = (self.communicator.process_at_rank(root as i32), bytes.len());
        root.broadcast_into(&mut len);
        bytes.resize(len, 0);
        root.broadcast_into(&mut bytes[..]);
        bytes
    }

    /// Succeeds on all ranks or on none.
    pub fn agree<V>(&self, outcome: Result<V, Fault>) -> Result<V> {
        let rank = self.reduce(&[if outcome.is_err() { self.own } else { self.count }], SystemOperation::min())[0];
        let own = match outcome {
            Ok(value) if rank == self.count => return Ok(value),
            Ok(_) => Vec::new(),
            Err(Fault { id, message }) => {
                postcard::to_stdvec(&(id, message)).expect("a number and a text can be written")
            }
        };
        let (id, message) = postcard::from_bytes(&self.broadcast(rank, own)).expect("it was just written");
        Err(Error { rank, id, message })
    }

    /// Ranks that searched with different settings would lose pairs between them.
    pub fn agree_on(&self, name: &str, setting: impl Debug) -> Result<()> {
        let own = format!("{setting:?}");
        let first = self.broadcast(0, own.clone().into_bytes());
        let differs = || {
            format!("{name} must be the same on all ranks: {own}, but on rank 0 {}", String::from_utf8_lossy(&first))
        };
        self.agree(if own.as_bytes() == first { Ok(()) } else { Err(Fault { id: None, message: differs() }) })
    }

    /// Sends to some ranks, and fills buffers from some. The lengths must match at both ends.
    pub fn swap<'a, V: Equivalence + 'a>(
        &self,
        outgoing: impl Iterator<Item = (usize, &'a [V])>,
        incoming: impl Iterator<Item = (usize, &'a mut [V])>,
    ) {
        let process = |rank: usize| self.communicator.process_at_rank(rank as i32);
        scope(|scope| {
            let parts =
                outgoing.flat_map(|(rank, values)| values.chunks(LONGEST_MESSAGE).map(move |part| (rank, part)));
            let _sends: Vec<_> =
                parts.map(|(rank, part)| WaitGuard::from(process(rank).immediate_send(scope, part))).collect();
            for (rank, buffer) in incoming {
                buffer.chunks_mut(LONGEST_MESSAGE).for_each(|part| _ = process(rank).receive_into(part));
            }
        });
    }

    /// Takes bytes for each rank, and gives those from each.
    pub fn deliver(&self, outgoing: &[Vec<u8>]) -> Vec<Vec<u8>> {
        let (sent, mut due): (Vec<_>, _) = (outgoing.iter().map(Vec::len).collect(), vec![0; self.count]);
        self.communicator.all_to_all_into(&sent[..], &mut due[..]);
        let mut incoming: Vec<_> = due.into_iter().map(|len| vec![0; len]).collect();
        self.swap(
            outgoing.iter().map(Vec::as_slice).enumerate(),
            incoming.iter_mut().map(Vec::as_mut_slice).enumerate(),
        );
        incoming
    }
}

//! One rank's bodies and ghosts, and moving them between ranks.

use crate::cuts::{Cuts, Site};
use crate::error::{Fault, Result};
use crate::ranks::Ranks;
use crate::space::{Space, Span};
use mpi::collective::SystemOperation;
use mpi::traits::{Communicator, Equivalence};
use serde::{Serialize, de::DeserializeOwned};
use std::fmt;
use std::ops::AddAssign;
use std::time::{Duration, Instant};
use sweptgrid::Ghosts;

/// Space is split afresh when a rank would own this many times its share.
const MOST_IMBALANCE: f64 = 1.05;

/// The bodies that one rank owns, and after them its ghosts. They travel between ranks through `serde`.
///
/// A body keeps its index until the next search, and its id for good. Drop the shard before MPI ends.
pub struct Shard<B> {
    pub(crate) ranks: Ranks,
    bodies: Vec<B>,
    ids: Vec<u64>,
    owned: usize,
    /// Edits that wait for the next search.
    inserted: Vec<(u64, B)>,
    removed: Vec<usize>,
    cuts: Option<Cuts>,
    /// For each rank that has ghosts of ours, their indices here.
    lent: Vec<(usize, Vec<usize>)>,
    /// For each rank that we have ghosts of, in their order, how many.
    borrowed: Vec<(usize, usize)>,
    exchange_time: Duration,
}

impl<B> fmt::Debug for Shard<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Shard");
        fields.field("owned", &self.owned).field("ghosts", &(self.ids.len() - self.owned)).finish_non_exhaustive()
    }
}

impl<B> Shard<B> {
    /// An empty shard. Collective.
    pub fn new(communicator: &impl Communicator) -> Self {
        Self {
            ranks: Ranks::new(communicator),
            bodies: Vec::new(),
            ids: Vec::new(),
            owned: 0,
            inserted: Vec::new(),
            removed: Vec::new(),
            cuts: None,
            lent: Vec::new(),
            borrowed: Vec::new(),
            exchange_time: Duration::ZERO,
        }
    }

    /// Adds a body at the next search, which takes it to its owner. Any rank may add any body, with an id that no
    /// other body has. Two of one id are an error once they are on one rank.
    pub fn insert(&mut self, id: u64, body: B) {
        self.inserted.push((id, body));
    }

    /// Takes out the owned body with this index, at the next search. Says whether there is one.
    pub fn remove(&mut self, index: usize) -> bool {
        self.removed.extend((index < self.owned).then_some(index));
        index < self.owned
    }

    /// The bodies that this rank owns.
    pub fn owned(&self) -> &[B] {
        &self.bodies[..self.owned]
    }

    /// The same, to move or change.
    pub fn owned_mut(&mut self) -> &mut [B] {
        &mut self.bodies[..self.owned]
    }

    /// The owned bodies, then the ghosts. The indices that a search gives are into this.
    pub fn all(&self) -> &[B] {
        &self.bodies
    }

    /// The same, to change. The next search replaces the ghosts.
    pub fn all_mut(&mut self) -> &mut [B] {
        &mut self.bodies
    }

    /// The global id of each of [`all`](Self::all).
    pub fn ids(&self) -> &[u64] {
        &self.ids
    }

    /// The time that this rank has spent on splitting space and on moving bodies and ghosts, waits included.
    pub fn exchange_time(&self) -> Duration {
        self.exchange_time
    }

    /// Copies one field, such as the position, from each body to its ghosts. Collective.
    pub fn update_ghosts<V: Equivalence + Copy, const N: usize>(&mut self, field: impl Fn(&mut B) -> &mut [V; N]) {
        let start = Instant::now();
        let (mut lent, mut ghosts) = self.fields(&field);
        let outgoing = runs(self.lent_counts(), &mut lent).map(|(rank, run)| (rank, &*run));
        self.ranks.swap(outgoing, runs(self.borrowed.iter().copied(), &mut ghosts));
        self.bodies[self.owned..].iter_mut().zip(ghosts).for_each(|(ghost, value)| *field(ghost) = value);
        self.exchange_time += start.elapsed();
    }

    /// Adds one field, such as the force from half lists, from each ghost to its body. Collective.
    pub fn add_to_owners<V: Equivalence + Copy + AddAssign, const N: usize>(
        &mut self,
        field: impl Fn(&mut B) -> &mut [V; N],
    ) {
        let start = Instant::now();
        let (mut lent, mut ghosts) = self.fields(&field);
        let outgoing = runs(self.borrowed.iter().copied(), &mut ghosts).map(|(rank, run)| (rank, &*run));
        self.ranks.swap(outgoing, runs(self.lent_counts(), &mut lent));
        for (&index, values) in self.lent.iter().flat_map(|(_, indices)| indices).zip(lent) {
            field(&mut self.bodies[index]).iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
        }
        self.exchange_time += start.elapsed();
    }

    fn lent_counts(&self) -> impl Iterator<Item = (usize, usize)> {
        self.lent.iter().map(|(rank, indices)| (*rank, indices.len()))
    }

    /// One field of each body that is lent, and of each ghost.
    fn fields<F: Copy>(&mut self, field: &impl Fn(&mut B) -> &mut F) -> (Vec<F>, Vec<F>) {
        let lent =
            self.lent.iter().flat_map(|(_, indices)| indices).map(|&index| *field(&mut self.bodies[index])).collect();
        (lent, self.bodies[self.owned..].iter_mut().map(|ghost| *field(ghost)).collect())
    }

    pub(crate) fn has_edits(&self) -> bool {
        !self.inserted.is_empty() || !self.removed.is_empty()
    }

    /// Begins a search: drops the ghosts, and makes the edits.
    pub(crate) fn settle(&mut self) {
        self.bodies.truncate(self.owned);
        self.ids.truncate(self.owned);
        self.lent.clear();
        self.borrowed.clear();
        let (removed, inserted) = (std::mem::take(&mut self.removed), std::mem::take(&mut self.inserted));
        self.replace(removed, inserted);
    }

    /// There must be no ghosts.
    fn replace(&mut self, mut gone: Vec<usize>, new: impl IntoIterator<Item = (u64, B)>) {
        gone.sort_unstable();
        gone.dedup();
        gone.into_iter().rev().for_each(|index| _ = (self.ids.swap_remove(index), self.bodies.swap_remove(index)));
        for (id, body) in new {
            self.ids.push(id);
            self.bodies.push(body);
        }
        self.owned = self.bodies.len();
    }

    /// Collective. Turns one rank's failure in a search of [`all`](Self::all) into everyone's.
    pub(crate) fn agree<V>(&self, outcome: sweptgrid::Result<V>) -> Result<V> {
        self.ranks.agree(outcome.map_err(|error| Fault::of(error, &self.ids)))
    }
}

impl<B: Serialize + DeserializeOwned> Shard<B> {
    /// Collective, after `settle`. Moves each body to the owner of its place.
    pub(crate) fn migrate(&mut self, place: impl Fn(&B) -> [f64; 3]) -> Result<()> {
        let start = Instant::now();
        let sites: Vec<Site> = self.bodies.iter().map(place).zip(self.ids.iter().copied()).collect();
        let sorted_by = |cuts: &Cuts| {
            let mut by_owner = vec![Vec::new(); self.ranks.count];
            sites.iter().enumerate().for_each(|(index, site)| by_owner[cuts.owner(site)].push(index));
            by_owner
        };
        let is_balanced = |by_owner: &Vec<Vec<usize>>| {
            let counts = self.ranks.reduce(&by_owner.iter().map(Vec::len).collect::<Vec<_>>(), SystemOperation::sum());
            let most = (MOST_IMBALANCE * counts.iter().sum::<usize>() as f64 / counts.len() as f64).ceil();
            counts.iter().all(|&count| count as f64 <= most)
        };
        let kept = self.cuts.as_ref().map(sorted_by).filter(is_balanced);
        let mut leaving = kept.unwrap_or_else(|| sorted_by(self.cuts.insert(Cuts::new(&self.ranks, &sites))));
        leaving[self.ranks.own].clear();
        // Nothing is let go until every rank has what it was sent.
        let arrived = self.send(&leaving, |_| ())?;
        self.replace(leaving.concat(), arrived.into_iter().flatten().map(|(id, body, ())| (id, body)));
        self.exchange_time += start.elapsed();
        Ok(())
    }

    /// Collective, after `migrate`. Takes each owned body's span and whether it is wide, and gets the ghosts.
    ///
    /// A rank needs whatever touches its ordinary bodies. For its wide ones it needs only other wide ones, as
    /// [`Ghosts::with_wide`] leaves the rest to their owners. So a floor or a bullet goes out to the ranks that it
    /// crosses, and draws nothing in.
    pub(crate) fn borrow_ghosts(&mut self, space: &Space, spans: &[(Span, bool)]) -> Result<Ghosts> {
        let start = Instant::now();
        let [ordinary, wide] = [false, true].map(|wanted| {
            spans.iter().filter(|(_, is_wide)| *is_wide == wanted).fold(Span::EMPTY, |all, (span, _)| all.union(span))
        });
        let corners = [ordinary.low, ordinary.high, wide.low, wide.high];
        let regions = self.ranks.gather::<12>(std::array::from_fn(|k| corners[k / 3][k % 3]));
        let needed_by = |(rank, corners): (usize, &[f64; 12])| {
            let corners = corners.as_chunks().0;
            let theirs = [0, 2].map(|k| Span { low: corners[k], high: corners[k + 1] });
            let is_needed = |(span, is_wide): &(Span, bool)| {
                space.overlap(span, &theirs[0]) || (*is_wide && space.overlap(span, &theirs[1]))
            };
            let is_near = rank != self.ranks.own && [(ordinary, false), (wide, true)].iter().any(is_needed);
            (0..if is_near { spans.len() } else { 0 }).filter(|&index| is_needed(&spans[index])).collect()
        };
        let lent: Vec<Vec<usize>> = regions.iter().enumerate().map(needed_by).collect();
        let arrived = self.send(&lent, |index| spans[index].1)?;

        let mut is_wide: Vec<_> = spans.iter().map(|&(_, is_wide)| is_wide).collect();
        self.lent = lent.into_iter().enumerate().filter(|(_, indices)| !indices.is_empty()).collect();
        for (rank, ghosts) in arrived.into_iter().enumerate().filter(|(_, ghosts)| !ghosts.is_empty()) {
            self.borrowed.push((rank, ghosts.len()));
            for (id, body, wide) in ghosts {
                self.ids.push(id);
                self.bodies.push(body);
                is_wide.push(wide);
            }
        }
        let mut sorted = self.ids.clone();
        sorted.sort_unstable();
        let repeated = sorted.windows(2).find(|two| two[0] == two[1]);
        self.ranks.agree(repeated.map_or(Ok(()), |two| Err(Fault::of_body(two[0], "another body has the same id"))))?;
        let ghosts = Ghosts::new(self.owned, &self.ids).expect("each owned body has an id");
        self.exchange_time += start.elapsed();
        Ok(ghosts.with_wide(|index| is_wide[index]))
    }

    /// Collective. Sends copies of the bodies with these indices to each rank, and gives what each rank sent.
    fn send<E: Serialize + DeserializeOwned>(
        &self,
        indices: &[Vec<usize>],
        extra: impl Fn(usize) -> E,
    ) -> Result<Vec<Parcel<B, E>>> {
        let write = |indices: &Vec<usize>| {
            indices.iter().try_fold(Vec::new(), |bytes, &index| {
                let id = self.ids[index];
                postcard::to_extend(&(id, &self.bodies[index], extra(index)), bytes)
                    .map_err(|error| Fault::of_body(id, format_args!("it can't be written for another rank: {error}")))
            })
        };
        let read = |bytes: &Vec<u8>| {
            let (mut parcel, mut rest) = (Vec::new(), &bytes[..]);
            while !rest.is_empty() {
                let (copy, after) = postcard::take_from_bytes(rest).map_err(|error| Fault {
                    id: postcard::from_bytes(rest).ok(),
                    message: format!("it can't be read from another rank: {error}"),
                })?;
                parcel.push(copy);
                rest = after;
            }
            Ok(parcel)
        };
        let outgoing: Vec<_> = self.ranks.agree(indices.iter().map(write).collect())?;
        self.ranks.agree(self.ranks.deliver(&outgoing).iter().map(read).collect())
    }
}

/// The bodies from one rank, each with its id and something more.
type Parcel<B, E> = Vec<(u64, B, E)>;

/// Splits values into a run for each rank, by the runs' lengths.
fn runs<V, const N: usize>(
    lengths: impl Iterator<Item = (usize, usize)>,
    mut values: &mut [[V; N]],
) -> impl Iterator<Item = (usize, &mut [V])> {
    lengths.map(move |(rank, len)| {
        (rank, values.split_off_mut(..len).expect("there is a value for each").as_flattened_mut())
    })
}

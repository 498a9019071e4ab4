//! Scheduled events, and choosing a body's earliest two.

use crate::geometry::{Image, Pair, opposite};
use crate::narrow_phase::event::EventKind;
use crate::stepper::particles::clock::Instant;
use core::hint::select_unpredictable;
use core::ops::Add;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    /// The body's flight expires.
    Restart,
    /// The body reaches the end of its box or Verlet list.
    Renew,
    /// In place of a second event that has been used: the body has to predict again.
    Unknown,
    /// A pair's time of impact has not converged, and is taken up again from new flights.
    Retry,
    Meet(EventKind),
}

/// What an event is, in one word that moves without a branch:
///
/// | bits | field |
/// |---|---|
/// | 63 | set if there is a partner |
/// | 32 to 62 | the partner |
/// | 24 to 26 | the action, as its place in `ACTIONS` |
/// | 0 to 23 | the image of the higher index as seen from the lower, a byte for each axis |
///
/// Among events at one time, codes order as the events must be taken. Those with no partner come
/// first, as they may reveal more meetings. The rest go by partner, which for one owner is by pair.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct EventCode(u64);

impl EventCode {
    const ACTIONS: [Action; 8] = {
        use {Action::*, EventKind::*};
        [Restart, Renew, Unknown, Retry, Meet(Impact), Meet(Enter), Meet(Leave), Unknown]
    };

    /// For an action with no partner.
    #[inline(always)]
    pub const fn alone(action: Action) -> Self {
        let place = match action {
            Action::Restart => 0,
            Action::Renew => 1,
            Action::Unknown => 2,
            Action::Retry => 3,
            Action::Meet(kind) => 4 + kind as u64,
        };
        Self(place << 24)
    }

    /// `image` is that of the partner as seen from the owner.
    #[inline(always)]
    pub fn with_partner(action: Action, owner: u32, partner: u32, image: Image) -> Self {
        let packed = |[x, y, z]: Image| u32::from_le_bytes([x as u8, y as u8, z as u8, 0]);
        let image = select_unpredictable(owner < partner, packed(image), packed(opposite(image)));
        Self(1 << 63 | u64::from(partner) << 32 | Self::alone(action).0 | u64::from(image))
    }

    #[inline(always)]
    pub fn action(self) -> Action {
        Self::ACTIONS[(self.0 >> 24 & 7) as usize]
    }

    #[inline(always)]
    pub fn partner(self) -> Option<u32> {
        (self.0 >> 63 == 1).then_some((self.0 >> 32) as u32 & u32::MAX >> 1)
    }

    /// That of the higher index as seen from the lower.
    #[inline(always)]
    pub fn image(self) -> Image {
        [self.0 as i8, (self.0 >> 8) as i8, (self.0 >> 16) as i8]
    }

    /// Orders the events of any owners at one time.
    pub fn rank(self, owner: u32) -> impl Ord {
        (self.partner().map(|partner| Pair::new(owner, partner)), self.0 as u32, owner)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ScheduledEvent {
    pub time: Instant,
    pub code: EventCode,
}

impl ScheduledEvent {
    pub const NONE: Self = Self { time: Instant::NEVER, code: EventCode::alone(Action::Unknown) };
}

/// The earliest two of the events that are offered, by a key that orders as their times do: that of
/// an `Instant`, or for events that are all solved from now, the bits of the delay.
#[derive(Clone, Copy)]
pub(crate) struct Earliest<K = u128>([(K, EventCode); 2]);

impl<K: Copy + Ord + Add<Output = K> + From<bool>> Earliest<K> {
    #[inline(always)]
    fn keep(&mut self, new: (K, EventCode)) {
        let [first, second] = self.0;
        // Adding one to the rival's key makes `<` pass a tie that the code wins.
        let beats = |(key, code): (K, EventCode)| new.0 < key + K::from(new.1 < code);
        let choose = |yes: bool, a: (K, EventCode), b: (K, EventCode)| {
            (select_unpredictable(yes, a.0, b.0), EventCode(select_unpredictable(yes, a.1.0, b.1.0)))
        };
        self.0 = [choose(beats(first), new, first), choose(beats(first), first, choose(beats(second), new, second))];
    }
}

impl Earliest<u64> {
    /// Nothing later than a renewal after this delay will be kept.
    #[inline(always)]
    pub fn until_renewal(delay: f64) -> Self {
        Self([(delay.to_bits(), EventCode::alone(Action::Renew)); 2])
    }

    #[inline(always)]
    pub fn offer_delay(&mut self, delay: f64, code: EventCode) {
        debug_assert!(delay.is_sign_positive());
        self.keep((delay.to_bits(), code));
    }

    #[inline(always)]
    pub fn dated(&self, now: Instant) -> [ScheduledEvent; 2] {
        let event = |(delay, code)| ScheduledEvent { time: now.after(f64::from_bits(delay)), code };
        [event(self.0[0]), event(self.0[1])]
    }
}

impl Earliest {
    /// Nothing later than `horizon` will be kept.
    #[inline(always)]
    pub fn new(horizon: ScheduledEvent) -> Self {
        Self::from_events([horizon; 2])
    }

    #[inline(always)]
    pub fn from_events([first, second]: [ScheduledEvent; 2]) -> Self {
        Self([(first.time.to_key(), first.code), (second.time.to_key(), second.code)])
    }

    /// Nothing later than this matters.
    #[inline(always)]
    pub fn limit(&self) -> Instant {
        Instant::from_key(self.0[1].0)
    }

    #[inline(always)]
    pub fn offer(&mut self, time: Instant, code: EventCode) {
        self.keep((time.to_key(), code));
    }

    #[inline(always)]
    pub fn events(&self) -> [ScheduledEvent; 2] {
        let event = |(time, code)| ScheduledEvent { time: Instant::from_key(time), code };
        [event(self.0[0]), event(self.0[1])]
    }
}

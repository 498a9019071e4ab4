//! Which bodies may meet.

/// The layers that a body is in and the layers that it meets, 64 of each.
///
/// Two bodies may meet when each is in a layer that the other meets, and they are not parts of
/// one owner.
///
/// ```
/// use sweptgrid::Filter;
///
/// let (player, debris) = (Filter::new(0b01, 0b11), Filter::new(0b10, 0b01));
/// assert!(player.allows(&debris));
/// assert!(!debris.allows(&debris));
/// assert!(!player.part_of(7).allows(&debris.part_of(7)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Filter {
    layers: u64,
    meets: u64,
    owner: Option<u32>,
}

impl Filter {
    /// In every layer and meeting every layer. The default.
    pub const ALL: Self = Self::new(u64::MAX, u64::MAX);

    /// A filter from two bit masks: the layers that the body is in, and those that it meets.
    #[inline]
    pub const fn new(layers: u64, meets: u64) -> Self {
        Self { layers, meets, owner: None }
    }

    /// Marks the body as a part of `owner`. Parts of one owner never meet.
    #[must_use]
    #[inline]
    pub const fn part_of(mut self, owner: u32) -> Self {
        self.owner = Some(owner);
        self
    }

    /// The layers that the body is in.
    #[inline]
    pub const fn layers(&self) -> u64 {
        self.layers
    }

    /// The layers that the body meets.
    #[inline]
    pub const fn meets(&self) -> u64 {
        self.meets
    }

    /// What the body is a part of.
    #[inline]
    pub const fn owner(&self) -> Option<u32> {
        self.owner
    }

    /// Whether bodies with these filters may meet.
    #[inline]
    pub fn allows(&self, other: &Self) -> bool {
        (self.layers & other.meets != 0)
            & (other.layers & self.meets != 0)
            & (self.owner.is_none() | (self.owner != other.owner))
    }
}

impl Default for Filter {
    fn default() -> Self {
        Self::ALL
    }
}

//! Budgets of so many tries a minute.

use std::{
    hash::Hash,
    net::{IpAddr, Ipv6Addr},
    num::NonZeroU32,
    sync::atomic::{AtomicU32, Ordering},
};

use governor::{DefaultKeyedRateLimiter, Quota, clock::Clock};

use crate::error::{Error, Result};

/// One budget for each key.
pub struct Budget<K: Hash + Eq + Clone> {
    limiter: DefaultKeyedRateLimiter<K>,
    refusal: String,
    tries: AtomicU32,
}

impl<K: Hash + Eq + Clone> Budget<K> {
    /// `what` completes "the limit of 10 …", such as "requests a minute for one credential".
    pub fn new(per_minute: NonZeroU32, what: &str) -> Self {
        Self {
            limiter: DefaultKeyedRateLimiter::keyed(Quota::per_minute(per_minute)),
            refusal: format!("This is past the limit of {per_minute} {what}."),
            tries: AtomicU32::new(0),
        }
    }

    pub fn spend(&self, key: &K) -> Result<()> {
        // Keys that have their whole budget back need no memory.
        if self.tries.fetch_add(1, Ordering::Relaxed).is_multiple_of(1 << 16) {
            self.limiter.retain_recent();
        }
        let wait = |refusal: governor::NotUntil<_>| refusal.wait_time_from(self.limiter.clock().now());
        self.limiter.check_key(key).map_err(|refusal| Error::rate_limited(&self.refusal, wait(refusal)))
    }
}

/// What one customer of a provider controls: an IPv4 address, or an IPv6 /64.
pub fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

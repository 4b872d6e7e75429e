//! Limits on guessing passwords.
//!
//! Strangers share one allowance for each email and one for each network. A browser that has signed in before has
//! its own, so strangers cannot keep its owner out.

use std::{collections::HashMap, net::IpAddr, time::Duration};

use parking_lot::Mutex;

use super::people::Email;
use crate::{
    clock::Time,
    error::{Error, Result},
    operation::count_of,
};

const WINDOW: Duration = Duration::from_mins(15);

/// What guesses are counted against.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Allowance {
    Email(Email),
    Network(IpAddr),
    KnownBrowsers(Email),
}

#[derive(Default)]
pub struct Throttle(Mutex<HashMap<Allowance, Guesses>>);

struct Guesses {
    count: u32,
    until: Time,
}

impl Throttle {
    /// Counts a guess before it is looked at, so that many at once are no way round. A refused one is not counted.
    pub fn spend(&self, allowances: &[Allowance], now: Time) -> Result<()> {
        let mut all = self.0.lock();
        let spent_until = |allowance: &Allowance| {
            let most = if matches!(allowance, Allowance::Network(_)) { 30 } else { 10 };
            all.get(allowance).filter(|guesses| guesses.until > now && guesses.count >= most).map(|spent| spent.until)
        };
        if let Some(wait) = allowances.iter().filter_map(spent_until).max().map(|until| until.since(now)) {
            let hint = format!("Try again in {}.", count_of(wait.as_secs().div_ceil(60).max(1), "minute"));
            return Err(Error { hint, ..Error::rate_limited("There have been too many wrong passwords.", wait) });
        }
        if all.len() + allowances.len() > all.capacity() {
            all.retain(|_, guesses| guesses.until > now);
        }
        for allowance in allowances {
            let open = all.remove(allowance).filter(|guesses| guesses.until > now);
            let Guesses { count, until } = open.unwrap_or(Guesses { count: 0, until: now + WINDOW });
            all.insert(allowance.clone(), Guesses { count: count + 1, until });
        }
        Ok(())
    }

    /// The guess was right.
    pub fn refund(&self, allowances: &[Allowance]) {
        let mut all = self.0.lock();
        for allowance in allowances {
            if let Some(guesses) = all.get_mut(allowance) {
                guesses.count = guesses.count.saturating_sub(1);
            }
        }
    }
}

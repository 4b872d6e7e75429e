//! Screens that hold no display: they get one by their link, or else a pairing code.

use std::{net::IpAddr, num::NonZeroU32, sync::Arc, time::Duration};

use moka::sync::Cache;
use placard_program::checkin::CheckIn;

use super::Screen;
use crate::{
    clock::Time,
    db::Tx,
    displays::{links::Claim, pairing},
    error::{Error, Result},
    rate::{Budget, network},
    secret,
    services::Services,
};

const WRONG_LINKS: NonZeroU32 = NonZeroU32::new(20).unwrap();
const NEW_CODES: NonZeroU32 = NonZeroU32::new(600).unwrap();
const LOCKOUT: Duration = Duration::from_mins(1);

pub struct Strangers {
    services: Arc<Services>,
    started_at: Time,
    new_codes: Budget<IpAddr>,
    wrong_links: Budget<IpAddr>,
    /// Networks that have guessed too often, and until when none of their links is looked at.
    locked_out: Cache<IpAddr, Time>,
    /// A screen with a mistyped link offers it at every check-in, which is one guess and not many.
    known_wrong: Cache<(IpAddr, String), ()>,
}

pub enum Standing {
    /// Its link has given it a display.
    Admitted,
    /// It shows a code. One that contends may yet get a display that another browser has on trial.
    Waiting { code: String, is_contending: bool },
}

impl Strangers {
    pub fn new(services: Arc<Services>) -> Self {
        Self {
            started_at: services.clock.now(),
            new_codes: Budget::new(NEW_CODES, "new pairing codes a minute for one network"),
            wrong_links: Budget::new(WRONG_LINKS, "wrong links a minute for one network"),
            locked_out: Cache::builder().max_capacity(100_000).time_to_live(LOCKOUT).build(),
            known_wrong: Cache::builder().max_capacity(100_000).time_to_idle(LOCKOUT).build(),
            services,
        }
    }

    pub async fn receive(&self, screen: &Screen, check_in: &CheckIn) -> Result<Standing> {
        let (services, network, now) = (&self.services, network(screen.address), self.services.clock.now());
        let (hash, link, is_opening) = (screen.secret_hash.clone(), check_in.link.clone(), check_in.opening);
        let find = move |tx: Tx| Claim::find(tx, &hash, link.as_deref(), is_opening);
        let (find_again, hash) = (find.clone(), screen.secret_hash.clone());
        let (claim, code) = services.db.read(move |tx| Ok((find(tx)?, pairing::current_code(tx, &hash, now)?))).await?;
        if let Some(link) = &check_in.link {
            self.count_guess(network, link, claim.is_some(), now)?;
        }

        let (shared, started_at) = (services.clone(), self.started_at);
        // A holder that has not been seen since a restart, or only just took over, has had no chance to check in.
        let succeeds = move |claim: &Claim| {
            let link = claim.link();
            let longest = now.since(link.on_trial_since.unwrap_or_default().max(started_at));
            claim.succeeds(shared.presence.absence(&link.display_id).map_or(longest, |absence| absence.min(longest)))
        };
        if claim.as_ref().is_some_and(&succeeds) {
            let hash = screen.secret_hash.clone();
            // Looked at again in the writer's turn, so that of many browsers at once only one wins.
            let take = move |tx: Tx| {
                let Some(claim) = find_again(tx)?.filter(succeeds) else { return Ok(None) };
                claim.take(tx, &hash, now).map(|()| Some(claim.link().display_id.clone()))
            };
            if let Some(display) = services.db.write(take).await? {
                services.wakes.wake([&*display]);
                return Ok(Standing::Admitted);
            }
        }

        let code = match code {
            Some(code) => code,
            None => {
                self.new_codes.spend(&network)?;
                let (hash, kind) = (screen.secret_hash.clone(), check_in.kind);
                services.db.write(move |tx| pairing::new_code(tx, &hash, kind, now)).await?
            }
        };
        Ok(Standing::Waiting { code, is_contending: claim.is_some_and(|claim| claim.is_promising()) })
    }

    /// Once a network has guessed too often, right links are refused too: else the refusal would tell them apart.
    fn count_guess(&self, network: IpAddr, link: &str, is_right: bool, now: Time) -> Result<()> {
        let guess = (network, secret::hash(&secret::as_issued(link)));
        if self.known_wrong.get(&guess).is_some() {
            return Ok(());
        }
        if let Some(until) = self.locked_out.get(&network).filter(|until| *until > now) {
            return Err(Error::rate_limited("Too many wrong links have come from this network.", until.since(now)));
        }
        if !is_right {
            self.wrong_links.spend(&network).inspect_err(|_| self.locked_out.insert(network, now + LOCKOUT))?;
            self.known_wrong.insert(guess, ());
        }
        Ok(())
    }
}

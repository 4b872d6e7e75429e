//! Connection links, and which browser holds a web display.
//!
//! A mail scanner or a link preview runs the page just as a TV does, so the browser that opens a link is on trial at
//! first. If it goes away before [`TRIAL`] is over, the link is still good, and the browser before it gets the display
//! back.

use std::time::Duration;

use serde::Deserialize;

use crate::{
    clock::Time,
    db::{Scope, Tx},
    error::Result,
    id::{DisplayId, OrganizationId},
    operation::{Context, replay},
    secret,
};

/// Ten characters make 49 bits: too many to guess at the rate allowed, and few enough for a remote.
const CODE_LENGTH: usize = 10;
/// How long a browser has to stay before a link counts as used.
const TRIAL: Duration = Duration::from_secs(20);
/// A holder that has had no check-in open for this long has gone. A reload takes less.
const GONE: Duration = Duration::from_secs(2);

/// Replaces a display's link, and gives the new address.
pub(super) fn issue(cx: &Context, display: &DisplayId, is_reusable: bool) -> Result<String> {
    let code = secret::code(CODE_LENGTH);
    cx.tx.run(
        "INSERT INTO links (code_hash, organization_id, display_id, is_reusable) VALUES ($1, $org, $2, $3)
         ON CONFLICT (display_id) DO UPDATE SET code_hash = $1, is_reusable = $3, is_used = FALSE",
        &[&secret::hash(&code), display, &is_reusable],
    )?;
    Ok(cx.services.url(&format!("d/{code}")))
}

#[derive(Deserialize)]
pub struct Link {
    organization_id: OrganizationId,
    pub display_id: DisplayId,
    is_reusable: bool,
    is_used: bool,
    pub on_trial_since: Option<Time>,
}

/// How a browser that holds no display stands to one.
pub enum Claim {
    /// It has the link. The flag tells whether it has only just opened it.
    ByLink(Link, bool),
    /// It held the display until a browser that is still on trial took over.
    AsPrevious(Link),
}

impl Claim {
    pub fn find(tx: Tx, secret_hash: &str, code: Option<&str>, is_opening: bool) -> Result<Option<Self>> {
        if let Some(link) = tx.find("SELECT * FROM links WHERE previous_secret_hash = $1", &[&secret_hash])?
            && !is_opening
        {
            return Ok(Some(Self::AsPrevious(link)));
        }
        let hash = code.map(|code| secret::hash(&secret::as_issued(code)));
        Ok(tx.find("SELECT * FROM links WHERE code_hash = $1", &[&hash])?.map(|link| Self::ByLink(link, is_opening)))
    }

    pub fn link(&self) -> &Link {
        let (Self::ByLink(link, _) | Self::AsPrevious(link)) = self;
        link
    }

    /// Whether it may soon succeed, because the holder is on trial.
    pub fn is_promising(&self) -> bool {
        self.link().on_trial_since.is_some()
    }

    /// Whether the browser may take the display now, given how long its holder has been away.
    pub fn succeeds(&self, absence: Duration) -> bool {
        let is_gone = absence >= GONE;
        match self {
            Self::ByLink(link, is_opening) => {
                !link.is_used
                    || (link.is_reusable && *is_opening)
                    || (is_gone && (link.is_reusable || self.is_promising()))
            }
            Self::AsPrevious(_) => is_gone,
        }
    }

    /// Makes the browser the display's holder.
    pub fn take(&self, tx: Tx, secret_hash: &str, now: Time) -> Result<()> {
        let Link { display_id: id, organization_id, .. } = self.link();
        let sql = match self {
            // A holder that was itself on trial leaves the one before it in line.
            Self::ByLink(..) => {
                "UPDATE links SET is_used = TRUE, on_trial_since = $2, previous_secret_hash = CASE
                   WHEN on_trial_since IS NULL THEN (SELECT secret_hash FROM displays WHERE id = $1)
                   ELSE previous_secret_hash END
                 WHERE display_id = $1"
            }
            Self::AsPrevious(_) => {
                "UPDATE links SET is_used = is_reusable, on_trial_since = NULL, previous_secret_hash = NULL WHERE display_id = $1"
            }
        };
        tx.run(sql, &[id, &now])?;
        tx.run("UPDATE displays SET secret_hash = $2 WHERE id = $1", &[id, &secret_hash])?;
        super::pairing::forget(tx, secret_hash)?;
        replay::outdate(tx.within(&Scope { organization: organization_id.clone(), pin: None }), &[id])
    }
}

/// Whether a holder that has been on trial since then has stayed long enough.
pub fn has_stayed(on_trial_since: Time, now: Time) -> bool {
    now.since(on_trial_since) >= TRIAL
}

/// Ends the trial of the browser with this secret: the display is now its own.
pub fn confirm(tx: Tx, secret_hash: &str, now: Time) -> Result<()> {
    let sql = "UPDATE displays SET connected_at = $2 WHERE secret_hash = $1 RETURNING id";
    let id = tx.find::<DisplayId>(sql, &[&secret_hash, &now])?;
    tx.run("UPDATE links SET on_trial_since = NULL, previous_secret_hash = NULL WHERE display_id = $1", &[&id])
        .map(drop)
}

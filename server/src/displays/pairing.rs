//! Pairing by the code that a screen shows.

use std::time::Duration;

use placard_program::checkin::ScreenKind;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Display, NewDisplay, Status};
use crate::{
    clock::Time,
    db::{Json, Tx},
    error::{Error, Kind, Result},
    id::{AccountId, DisplayId},
    operation::{Call, Change, Class, Context, Permission, Spec},
    secret,
};

const CODE_LENGTH: usize = 6;
const LIFETIME: Duration = Duration::from_mins(15);
/// A screen gets a new code this long before its old one expires, so that a code just read off it still works.
const OVERLAP: Duration = Duration::from_mins(5);
const WRONG_TRIES: usize = 20;
const WRONG_TRIES_WITHIN: Duration = Duration::from_hours(1);

/// The code that the screen with this secret should be showing, unless it is due for a new one.
pub fn current_code(tx: Tx, secret_hash: &str, now: Time) -> Result<Option<String>> {
    tx.find(
        "SELECT code FROM pairing_codes WHERE secret_hash = $1 AND expires_at > $2",
        &[&secret_hash, &(now + OVERLAP)],
    )
}

pub fn new_code(tx: Tx, secret_hash: &str, kind: ScreenKind, now: Time) -> Result<String> {
    loop {
        if let Some(code) = current_code(tx, secret_hash, now)? {
            return Ok(code);
        }
        let sql = "INSERT INTO pairing_codes VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        tx.run(sql, &[&secret::code(CODE_LENGTH), &secret_hash, &Json(kind), &(now + LIFETIME)])?;
    }
}

/// Ends the codes of a screen that has become a display.
pub(super) fn forget(tx: Tx, secret_hash: &str) -> Result<()> {
    tx.run("DELETE FROM pairing_codes WHERE secret_hash = $1", &[&secret_hash]).map(drop)
}

pub fn sweep(tx: Tx, now: Time) -> Result<()> {
    tx.run("DELETE FROM pairing_codes WHERE expires_at < $1", &[&now])?;
    tx.run("DELETE FROM wrong_codes WHERE at < $1", &[&(now - WRONG_TRIES_WITHIN)]).map(drop)
}

/// The secret and kind of the screen that shows a code.
fn screen(tx: Tx, typed: &str, now: Time) -> Result<Option<(String, ScreenKind)>> {
    let sql = "SELECT secret_hash, kind FROM pairing_codes WHERE code = $1 AND expires_at > $2";
    tx.find(sql, &[&secret::as_issued(typed), &now])
}

/// Whether a code is right. A wrong one counts against the account, and past the limit no code is looked at.
fn try_code(tx: Tx, account: &AccountId, typed: &str, now: Time) -> Result<bool> {
    let sql = "SELECT at FROM wrong_codes WHERE account_id = $1 AND at > $2 ORDER BY at DESC";
    if let Some(oldest) = tx.all::<Time>(sql, &[account, &(now - WRONG_TRIES_WITHIN)])?.get(WRONG_TRIES - 1) {
        let message = format!("This account has reached the limit of {WRONG_TRIES} wrong pairing codes an hour.");
        return Err(Error::rate_limited(message, (*oldest + WRONG_TRIES_WITHIN).since(now)));
    }
    let is_right = screen(tx, typed, now)?.is_some();
    if !is_right {
        tx.run("INSERT INTO wrong_codes VALUES ($1, $2)", &[account, &now])?;
    }
    Ok(is_right)
}

fn wrong_code() -> Error {
    let hint = "Ask for the code that is on the screen now; codes change every ten minutes. Do not guess.";
    Kind::NotFound.because("No screen shows this code.", hint).with("field", "/code")
}

/// A wrong try has a transaction of its own, because it counts though the call fails or is only a preview.
async fn check_code(call: &Call, typed: &str) -> Result<()> {
    let (account, code, now) = (call.caller.account.clone(), typed.to_owned(), call.services.clock.now());
    let is_right = call.services.db.write(move |tx| try_code(tx, &account, &code, now)).await?;
    is_right.then_some(()).ok_or_else(wrong_code)
}

/// Makes a screen the display's only device. It is waiting for this very answer, so it counts as online from now on.
fn hand_over(cx: &mut Context, id: &DisplayId, secret_hash: String, kind: ScreenKind) -> Result<Display> {
    cx.tx.run(
        "UPDATE displays SET secret_hash = $2, kind = $3, connected_at = $4, last_seen_at = $4, online_until = $5
         WHERE organization_id = $org AND $within(location_id) AND id = $1",
        &[id, &secret_hash, &Json(kind), &cx.now, &(cx.now + crate::presence::PATIENCE)],
    )?;
    forget(cx.server_tx, &secret_hash)?;
    cx.relies_on(&secret_hash, "Another screen now shows this code.");
    cx.touched([secret_hash]);
    super::get(cx.tx, id, cx.now)
}

/// Adds the screen that shows a six-character code: a native player, or a browser at the server's `/d`. It takes a
/// seat. Next, give it content with set_program if you left out `contentId`, and check it with capture_screenshot.
#[derive(Deserialize, JsonSchema)]
pub struct PairDisplay {
    /// The code on the screen, in any letter case.
    #[schemars(length(min = 1, max = 32))]
    code: String,
    #[serde(flatten)]
    display: NewDisplay,
}

impl Change for PairDisplay {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "pair_display",
        "Pair a screen",
        "POST /v1/displays/pair",
        Some(Permission::DisplayCreate),
    )
    .tool();
    type Output = Display;

    async fn prepare(&mut self, call: &Call) -> Result<()> {
        check_code(call, &self.code).await
    }

    fn run(self, cx: &mut Context) -> Result<Display> {
        let (secret_hash, kind) = screen(cx.server_tx, &self.code, cx.now)?.ok_or_else(wrong_code)?;
        let id = self.display.create(cx, kind)?;
        cx.describe(format!("Pair a screen as the display \"{}\".", self.display.name));
        hand_over(cx, &id, secret_hash, kind)
    }
}

/// Gives a display to the screen that shows a six-character code, in place of its present device, which is cut off. The
/// display keeps its name, place, program and seat. Next, check it with capture_screenshot.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReplaceDevice {
    /// The display.
    display_id: DisplayId,
    /// The code on the new screen, in any letter case.
    #[schemars(length(min = 1, max = 32))]
    code: String,
}

impl Change for ReplaceDevice {
    const SPEC: Spec = Spec::new(
        Class::Act,
        "replace_display_device",
        "Replace a display's device",
        "POST /v1/displays/{displayId}/device",
        Some(Permission::DisplayUpdate),
    )
    .destructive();
    type Output = Display;

    async fn prepare(&mut self, call: &Call) -> Result<()> {
        check_code(call, &self.code).await
    }

    fn run(self, cx: &mut Context) -> Result<Display> {
        let Display { id, name, status, .. } = super::get(cx.tx, &self.display_id, cx.now)?;
        let (secret_hash, kind) = screen(cx.server_tx, &self.code, cx.now)?.ok_or_else(wrong_code)?;
        // By its link, the old browser could take the display back.
        cx.tx.run("DELETE FROM links WHERE organization_id = $org AND display_id = $1", &[&id])?;
        if status == Status::Online {
            cx.warn("Its present device is online. That stops playing, and shows a pairing code.".into());
        }
        cx.replaced("device", &id, &name);
        cx.went_live([&*id]);
        cx.describe(format!("Replace the device of \"{name}\". It keeps its name, program and seat."));
        hand_over(cx, &id, secret_hash, kind)
    }
}

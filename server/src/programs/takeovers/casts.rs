//! Casts: timed takeovers, of existing content or of a quick post.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Beginning, Changed, Takeover};
use crate::{
    clock::Time,
    content::{self, Card, CardStyle, Tone},
    displays::{self, Target},
    error::Result,
    id::{ContentId, TakeoverId},
    operation::{Change, Class, Context, Name, Permission::TakeoverCast, Spec},
    programs::{
        cards::{self, Paragraphs},
        explain::{emptiness, words::Watch},
        repertoire::Repertoire,
        rules,
    },
};

const USUAL: Duration = Duration::from_hours(1);
const MOST_HOURS: u64 = 366 * 24;

/// Shows a published scene, a media item or a playlist on displays now, in place of what they play, for one hour or
/// until `expiresAt`. It then ends by itself, also on a display that has gone offline. The newer of two casts wins.
/// Next, see which displays show it with list_takeovers, or end it early with end_takeover.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CastContent {
    /// Which displays: give exactly one of its fields.
    target: Target,
    /// The id of a published scene, a media item or a playlist.
    content_id: ContentId,
    /// When it ends, in RFC 3339. Left out, in one hour.
    expires_at: Option<Time>,
}

impl Change for CastContent {
    const SPEC: Spec =
        Spec::new(Class::Act, "cast_content", "Cast content for a time", "POST /v1/casts", Some(TakeoverCast))
            .tool()
            .destructive();
    type Output = Changed;

    fn run(self, cx: &mut Context) -> Result<Changed> {
        let name = content::playable(cx.tx, &self.content_id)?.name;
        let begun = cast(cx, TakeoverId::generate(), name, self.content_id, self.target, self.expires_at)?;
        warn_if_empty(cx, &begun.takeover).map(|()| begun)
    }
}

/// A playlist whose items are not due now yields, and the cast would seem to have done nothing.
fn warn_if_empty(cx: &mut Context, Takeover { id, content_id, .. }: &Takeover) -> Result<()> {
    let (mut repertoire, at_ms) = (Repertoire::for_any_screen(cx.now), cx.now.0);
    repertoire.include(cx.tx, content_id)?;
    if repertoire.playlists.never_runs_dry(content_id) {
        return Ok(());
    }
    for zone in &rules::zones(cx, &[id])? {
        if repertoire.playlists.run(content_id, zone, None, at_ms).order.items.is_empty() {
            let cause = emptiness::cause(cx.tx, content_id, Watch { zone, at_ms })?;
            cx.warn(format!("It has nothing to play now in {zone}, so displays there play on as they are: {cause}."));
        }
    }
    Ok(())
}

/// Makes an announcement from a headline and a body, and shows it on displays now, for one hour or until `expiresAt`.
/// It lays itself out for each screen's shape. Next, see it with capture_screenshot, or end it early with end_takeover.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct QuickPost {
    /// Which displays: give exactly one of its fields.
    target: Target,
    /// A few words in large type, as plain text.
    headline: Name,
    /// A sentence or two in smaller type, as plain text. A line break starts a new line.
    body: Option<Paragraphs>,
    /// Its colours and icon. Left out, `announcement`.
    tone: Option<Tone>,
    /// When it ends, in RFC 3339. Left out, in one hour.
    expires_at: Option<Time>,
}

impl Change for QuickPost {
    const SPEC: Spec =
        Spec::new(Class::Act, "quick_post", "Post an announcement", "POST /v1/quick-posts", Some(TakeoverCast))
            .tool()
            .destructive();
    type Output = Changed;

    fn run(self, cx: &mut Context) -> Result<Changed> {
        let (id, headline) = (TakeoverId::generate(), self.headline.to_string());
        let (body, style) = (self.body.and_then(|body| body.tidy()), CardStyle::Post(self.tone.unwrap_or_default()));
        let card = Card { headline: headline.clone(), body, style, is_news: false };
        cards::too_wordy(&card).into_iter().for_each(|warning| cx.warn(warning));
        let card_id = cards::store(cx.tx, &id, card, 1, cx.now)?;
        cast(cx, id, headline, card_id, self.target, self.expires_at)
    }
}

fn cast(
    cx: &mut Context,
    id: TakeoverId,
    name: String,
    content_id: ContentId,
    target: Target,
    expires_at: Option<Time>,
) -> Result<Changed> {
    let (audience, end) = (target.audience(cx.tx, cx.caller)?, super::expiry(expires_at, USUAL, MOST_HOURS, cx.now)?);
    let (contents, expires_at) = (vec![content_id], Some(end));
    let beginning = Beginning { id, name, audience, contents, expires_at, emergency: None, is_drill: false };
    let begun = beginning.begin(cx)?;
    let (name, displays) = (&begun.takeover.name, displays::counted(begun.display_count));
    cx.describe(format!("Show \"{name}\" on {displays} {}.", super::lasting(end, cx.now)));
    Ok(begun)
}

//! What in a display's own program keeps its usual content off the screen.

use placard_program::{LevelKind, MAX_DEPTH, Standing, When, checkin::OffBy};

use super::{Cause, Facts, Finding};
use crate::{
    clock::Time,
    content::{self, Body, Published},
    data::Binder,
    db::Tx,
    error::Result,
    fleet::wording::many,
    programs::{
        explain::{
            Situation, emptiness,
            words::{Names, capital},
        },
        repertoire::to_content_id,
    },
};

/// How many levels are accounted for.
const MAX_REASONS: usize = 3;
/// How much content is looked through for one that has expired.
const MAX_LOOKS: usize = 200;

pub fn findings(tx: Tx, facts: &Facts, situation: &Situation) -> Result<Vec<Finding>> {
    let names = Names::of(tx, &situation.plan.claims)?;
    let title = names.title(situation.claim());
    let until = situation.steady_until_ms.map(|until| facts.watch().time(until));
    let level = match situation.claim().kind {
        LevelKind::Emergency | LevelKind::Cast => Some(Finding::new(
            Cause::Takeover,
            format!("It is taken over by {title}."),
            &["See it with list_takeovers; end_takeover ends it."],
        )),
        LevelKind::Suspended => Some(Finding::new(
            Cause::Suspended,
            "It is suspended, so it is black.",
            &["Bring its program back with the operation resume_displays."],
        )),
        LevelKind::Closed => Some(
            Finding::new(
                Cause::Closed,
                format!("It is black because of {title}."),
                &["explain_display tells the opening hours, and when it comes back on."],
            )
            .because(until.map(|until| format!("It stays so at least until {until}."))),
        ),
        LevelKind::None => Some(standby(tx, facts, situation, &names)?),
        LevelKind::Campaign | LevelKind::Schedule | LevelKind::Default => None,
    };
    let switched_off = (facts.report.power.off_by == Some(OffBy::Command)).then(|| {
        let next_steps = &["Send it screen_on with send_player_command. It also comes on at its next opening time."];
        Finding::new(Cause::SwitchedOff, "Its screen has been switched off by a screen_off command.", next_steps)
            .because(
                facts.power_since.map(|since| format!("The player has reported that since {}.", facts.time(since))),
            )
    });
    let mut findings = Vec::from_iter(switched_off.into_iter().chain(level));
    // Switching it on would leave these as black as they are.
    findings.sort_by_key(|finding| !matches!(finding.cause, Cause::Suspended | Cause::Closed));
    Ok(findings)
}

/// Whether the scene that is due has bindings that come to nothing. What they say of a source is left to
/// `render_scene`, which asks for the permission to read data.
pub fn missing_data(tx: Tx, facts: &Facts, situation: &Situation) -> Result<Option<Finding>> {
    let mut id = situation.item.content_id.clone();
    to_content_id(&mut id);
    let Some(Published { body: Body::Scene(mut document), .. }) = content::published(tx, &id)? else { return Ok(None) };
    let count = Binder::for_display(&facts.display.id).check(tx, &mut document)?.len();
    let summary = "The scene that is due lacks some of its data, and is blank where that belongs.";
    let next_steps = &[
        "render_scene with that sceneId and this displayId names each binding, and what it lacks.",
        "Restore the data source or its values, or mend the scene.",
    ];
    let ground = format!("On this display, {id} has {} with no value.", many(count as u64, "binding"));
    Ok((count > 0).then(|| Finding::new(Cause::MissingData, summary, next_steps).because([ground])))
}

/// Why it has come down to the standby card.
fn standby(tx: Tx, facts: &Facts, situation: &Situation, names: &Names) -> Result<Finding> {
    let Situation { plan, stack, .. } = situation;
    let (watch, standings) = (facts.watch(), stack.standings(facts.now.0).0);
    let (mut reasons, mut has_future, mut has_ended) = (Vec::new(), false, false);
    for ((claim, level), standing) in plan.claims.iter().zip(&stack.levels).zip(standings) {
        let Some(content) = &claim.content_id else { continue };
        let is_empty = standing == Standing::NothingToPlay;
        let is_over = match is_empty {
            true => has_expired(tx, content, facts.now)?,
            false => level.stretch(&plan.zone, facts.now.0).until_ms.is_none(),
        };
        (has_future, has_ended) = (has_future || !(is_over || is_empty), has_ended || is_over);
        if reasons.len() < MAX_REASONS {
            let title = capital(&names.title(claim));
            reasons.push(match is_empty {
                true => format!("{title} has nothing to play: {}.", emptiness::cause(tx, content, watch)?),
                false => format!("{title} applies only {}.", watch.when(&claim.applies)),
            });
        }
    }
    let finding = match () {
        () if reasons.is_empty() => Finding::new(
            Cause::NothingAssigned,
            "It has nothing to play, and shows the standby card.",
            &["Give it content with set_program."],
        ),
        () if has_ended && !has_future => Finding::new(
            Cause::Expired,
            "What it was given has expired, so it shows the standby card.",
            &["Give it other content with set_program, or move the end that the evidence names."],
        ),
        () => Finding::new(
            Cause::NothingDue,
            "Nothing in its program plays at this time, so it shows the standby card.",
            &["explain_display says when something next plays.", "A default from set_program fills such hours."],
        ),
    };
    Ok(finding.because(reasons))
}

/// Whether content, or something in it, is past a media item's expiry or a playlist's play window.
fn has_expired(tx: Tx, id: &str, now: Time) -> Result<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM media WHERE organization_id = $org AND id = $1 AND expires_at <= $2)";
    let mut waiting = vec![(id.to_owned(), 1)];
    for _ in 0..MAX_LOOKS {
        let Some((id, depth)) = waiting.pop() else { break };
        if tx.one(sql, &[&id, &now])? {
            return Ok(true);
        }
        if let Some(Published { body: Body::Playlist(playlist), .. }) = content::published(tx, &id)? {
            if playlist.play_window.and_then(|window| When::from(window).ends_ms).is_some_and(|end| end <= now.0) {
                return Ok(true);
            }
            let items = playlist.items.into_iter().filter(|_| depth < MAX_DEPTH);
            waiting.extend(items.map(|item| (item.content_id.0, depth + 1)));
        }
    }
    Ok(false)
}

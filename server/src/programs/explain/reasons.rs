//! The sentence on why each level of a display won or lost.

use placard_program::{LevelKind, Standing};

use super::{
    Situation, emptiness,
    words::{Names, Watch},
};
use crate::{
    clock::Time,
    db::Tx,
    error::Result,
    programs::{
        calendar::Course,
        claims::{self, Claim},
        rules,
    },
};

pub struct Reasons<'a> {
    pub situation: &'a Situation,
    /// One for each level, over the year from the watch's time.
    pub courses: &'a [Course],
    pub names: &'a Names,
    pub watch: Watch<'a>,
}

impl Reasons<'_> {
    pub fn of(&self, tx: Tx, place: usize, standing: Standing) -> Result<String> {
        let (claim, winner) = (&self.situation.plan.claims[place], self.situation.claim());
        let (when, rival) = (self.watch.when(&claim.applies), self.names.title(winner));
        let is_text = claim.is_text_of(&self.situation.plan.claims[..place]);
        let reason = match (standing, claim.kind) {
            (Standing::Playing, LevelKind::Suspended) => {
                "The display is suspended, and stays black until it is resumed.".into()
            }
            (Standing::Playing, LevelKind::Closed) => {
                format!("The screen is black outside opening hours, {}.", hours(claim))
            }
            (Standing::Playing, LevelKind::None) if place == 0 => {
                "The display has been given nothing to play; set_program does that.".into()
            }
            (Standing::Playing, LevelKind::None) => "It shows because no level above it has anything to play.".into(),
            (Standing::Playing, LevelKind::Emergency) if is_text => {
                "Its text shows, because its content cannot play.".into()
            }
            (Standing::Playing, LevelKind::Emergency) if !claim.is_drill => {
                "An emergency outranks all else, and stays until end_takeover ends it.".into()
            }
            (Standing::Playing, _) if place == 0 => format!("It applies {when}, and no level is above it."),
            (Standing::Playing, _) => format!("It applies {when}, and no level above it has anything to play."),
            (_, LevelKind::None) => "It shows only when no other level has anything to play.".into(),
            (Standing::Outranked, _) if is_text => return Ok("Its text shows only if its content cannot play.".into()),
            (Standing::Outranked, _) => format!("It is outranked by {rival}{}.", tie_break(winner, claim)),
            (Standing::NotNow, LevelKind::Closed) => format!("It is within opening hours, {}.", hours(claim)),
            (Standing::NotNow, _) => format!("It is not due: it applies {when}."),
            (Standing::NothingToPlay, _) => {
                let id = claim.content_id.as_deref().unwrap_or_default();
                format!("It has nothing to play: {}.", emptiness::cause(tx, id, self.watch)?)
            }
        };
        Ok(format!("{reason}{}", self.outlook(claim, &self.courses[place], standing)))
    }

    /// When a level that is not on screen next will be.
    fn outlook(&self, claim: &Claim, course: &Course, standing: Standing) -> String {
        let next = course.plays.spans().first().map(|span| self.watch.time(span.start));
        match (claim.kind, next) {
            _ if standing == Standing::Playing => String::new(),
            (LevelKind::Closed, Some(next)) => format!(" The screen next goes black at {next}."),
            (LevelKind::None, Some(next)) => format!(" It next shows at {next}."),
            (LevelKind::Closed | LevelKind::None | LevelKind::Suspended, None) => String::new(),
            (_, Some(next)) => format!(" It next plays at {next}."),
            (_, None) if rules::is_over(&claim.applies, self.watch.zone, Time(self.watch.at_ms)) => {
                " It will not be due again.".into()
            }
            (_, None) if course.applies.is_empty() => " That is at no time in the next year.".into(),
            (_, None) if course.offers.is_empty() => " As things stand, that will not change.".into(),
            (_, None) => " As things stand, it is outranked whenever it could play.".into(),
        }
    }
}

fn hours(claim: &Claim) -> String {
    let rules: Vec<_> = claim.unless.iter().take(7).map(ToString::to_string).collect();
    match claim.unless.len() - rules.len() {
        _ if rules.is_empty() => "of which there are none".into(),
        0 => format!("which are {}", rules.join("; ")),
        more => format!("which are {}; and {more} more", rules.join("; ")),
    }
}

/// What decides between two levels of one kind.
fn tie_break(winner: &Claim, loser: &Claim) -> &'static str {
    match winner.kind {
        kind if kind != loser.kind => "",
        LevelKind::Schedule if winner.owner_id != loser.owner_id => {
            ", as a display's own entries go before its schedule"
        }
        LevelKind::Schedule if winner.owner_id == claims::OWN => ", which was set later",
        LevelKind::Schedule => ", which comes earlier in it",
        LevelKind::Emergency if winner.is_drill != loser.is_drill => ", as a drill yields to any real emergency",
        LevelKind::Emergency if winner.rank > loser.rank => ", which is more severe",
        _ if winner.rank > loser.rank => ", whose priority is higher",
        LevelKind::Campaign => ", which has the same priority and is newer",
        _ => ", which is newer",
    }
}

//! What displays are given to play.

mod anchors;
mod assignment;
pub mod calendar;
pub mod campaigns;
mod cards;
pub mod claims;
pub mod drawing;
pub mod emergencies;
pub mod explain;
mod notices;
mod ownership;
mod picture;
mod playlists;
mod previews;
pub mod repertoire;
mod rules;
mod schedules;
pub mod sizes;
pub mod takeovers;

pub use playlists::restore as restore_playlist;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    error::{Error, Result},
    operation::{Context, Entry},
};

pub fn operations() -> Vec<Entry> {
    vec![
        Entry::query::<previews::RenderScene>(),
        Entry::query::<explain::ExplainDisplay>(),
        Entry::query::<picture::RenderDisplay>(),
        Entry::query::<calendar::GetCalendar>(),
        Entry::query::<playlists::ListPlaylists>(),
        Entry::query::<playlists::GetPlaylist>(),
        Entry::change::<playlists::CreatePlaylist>(),
        Entry::change::<playlists::CreatePlaylists>(),
        Entry::change::<playlists::UpdatePlaylist>(),
        Entry::change::<playlists::DeletePlaylist>(),
        Entry::query::<schedules::ListSchedules>(),
        Entry::query::<schedules::GetSchedule>(),
        Entry::change::<schedules::CreateSchedule>(),
        Entry::change::<schedules::CreateSchedules>(),
        Entry::change::<schedules::UpdateSchedule>(),
        Entry::change::<schedules::DeleteSchedule>(),
        Entry::query::<assignment::GetProgram>(),
        Entry::change::<assignment::SetProgram>(),
        Entry::change::<assignment::ClearProgram>(),
        Entry::query::<campaigns::ListCampaigns>(),
        Entry::query::<campaigns::GetCampaign>(),
        Entry::change::<campaigns::CreateCampaign>(),
        Entry::change::<campaigns::UpdateCampaign>(),
        Entry::change::<campaigns::PauseCampaign>(),
        Entry::change::<campaigns::ResumeCampaign>(),
        Entry::change::<campaigns::DeleteCampaign>(),
    ]
}

/// What a call has created in bulk, in the order of its input.
#[derive(Serialize, JsonSchema)]
pub struct Created<T> {
    items: Vec<T>,
}

impl<T> Created<T> {
    /// Creates each row of the input's field `list`. A refusal names its row, and undoes all.
    fn all<R>(cx: &mut Context, list: &str, rows: Vec<R>, create: fn(R, &mut Context) -> Result<T>) -> Result<Self> {
        let mut items = Vec::new();
        for (index, row) in rows.into_iter().enumerate() {
            let in_row = |error: Error| Error { message: format!("`{list}[{index}]`: {}", error.message), ..error };
            items.push(create(row, cx).map_err(in_row).map_err(Error::at(format!("{list}/{index}")))?);
        }
        if items.len() > 1 {
            cx.describe(format!("Create {} {list}.", items.len()));
        }
        Ok(Self { items })
    }
}

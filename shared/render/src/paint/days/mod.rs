//! The painters of what changes with the day: agenda, room sign, weather and celebrations.

pub(super) mod agenda;
pub(super) mod celebrations;
mod list;
mod pen;
pub(super) mod room;
pub(super) mod weather;

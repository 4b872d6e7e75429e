//! Where a scene's taps and zones lie on a screen.

use placard_program::{Lead, Spot, Touch};
use placard_scene::{Placed, widgets::Config};

use crate::placement::Placement;

/// The spots of widgets that are given from bottom to top. A widget with no tap lets a touch through, as the label on
/// a button must.
pub(crate) fn touch(stack: &[Placed<'_>], place: Placement) -> Touch {
    let spots = stack.iter().filter_map(|&placed| Some((placed.widget, place.on_screen(placed)?)));
    let spots = spots.flat_map(|(widget, rect)| {
        let zone = match &widget.config {
            Config::Playlist(zone) => Some(Lead::Zone(zone.playlist_id.clone())),
            _ => None,
        };
        let leads = widget.on_tap.clone().map(Lead::Tap).into_iter().chain(zone);
        leads.map(move |lead| Spot { rect, rotation: widget.rotation, lead })
    });
    let spots: Vec<_> = spots.collect();
    if spots.is_empty() { Touch::default() } else { Touch { area: place.area, spots } }
}

//! One moment of a composition, as a screen would show it.

use std::sync::Arc;

use placard_scene::Moment;

use crate::{Composition, Frame, Video, Zones};

/// The frame at a moment, with each video decoded there. With no time since the scene appeared, every widget has
/// entered, and videos, documents and GIFs are at their start.
pub fn preview(composition: &Composition, moment: Option<Moment>) -> Frame {
    preview_with(composition, moment, &Zones::new())
}

/// The same, with what its zones show.
pub fn preview_with(composition: &Composition, moment: Option<Moment>, zones: &Zones) -> Frame {
    let Some(elapsed_ms) = moment.and_then(Moment::elapsed_ms) else {
        return Frame::alone(composition, f64::INFINITY, &mut |_, _| None, zones);
    };
    let mut decode = |video: &Video, elapsed_ms| {
        let still = placard_media::video::still(video.path.as_ref()?, video.position_ms(elapsed_ms) as u64);
        still.inspect_err(|error| tracing::warn!("a preview shows a video's poster: {error}")).ok().map(Arc::new)
    };
    Frame::alone(composition, elapsed_ms as f64, &mut decode, zones)
}

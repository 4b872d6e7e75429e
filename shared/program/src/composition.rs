//! A scene after painting: plain layers that any compositor can show.
//!
//! `B` stands for a bitmap: its pixels in a renderer, and a reference to a PNG or JPEG on the way to a screen.

use std::slice;

use placard_scene::{Color, Rect, Size};
use serde::{Deserialize, Serialize};

use crate::{Flipbook, Keyframes, LivePage, Motion, Touch, Validity, Video, WallTime};

/// A scene painted for one output size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Composition<B> {
    /// The output size, in whose pixels all layers are measured.
    pub size: Size,
    /// The opaque colour behind the layers.
    pub background: Color,
    /// The layers, from bottom to top.
    pub layers: Vec<Layer<B>>,
    /// How the whole picture arrives.
    pub entrance: Option<Keyframes>,
    /// How the whole picture leaves.
    pub exit: Option<Keyframes>,
    /// Present if it tells the time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub validity: Option<Validity>,
    /// Where it can be tapped.
    #[serde(default, skip_serializing_if = "Touch::is_empty")]
    pub touch: Touch,
}

/// Content stretched over a rectangle and clipped to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Layer<B> {
    /// Where it lies before rotation and motion, from its parent's top left corner.
    pub rect: Rect,
    /// Rounds the corners of the clip.
    pub radius: f32,
    /// From 0 to 1.
    pub opacity: f32,
    /// Degrees clockwise, about the middle of `rect`.
    pub rotation: f32,
    /// How it moves, timed from when the composition appeared.
    pub motion: Option<Motion>,
    /// Times it, and all that is in it, by the time of day instead.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clock: Option<WallTime>,
    /// What it shows.
    pub content: LayerContent<B>,
}

/// What a layer shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum LayerContent<B> {
    /// One colour.
    Solid(Color),
    /// A bitmap.
    Bitmap(B),
    /// Bitmaps that take turns.
    Flipbook(Flipbook<B>),
    /// A clip.
    Video(Video<B>),
    /// A zone: the item of the playlist of this name that is due, stretched over the layer.
    Zone(String),
    /// A web page, which only a browser shows. Elsewhere the layers beneath it show.
    Page(LivePage),
    /// Layers that are clipped, moved and faded as one.
    Group(Vec<Layer<B>>),
}

impl<B> Composition<B> {
    /// Layers that arrive and leave at once.
    pub fn plain(size: Size, background: Color, layers: Vec<Layer<B>>) -> Self {
        Self { size, background, layers, entrance: None, exit: None, validity: None, touch: Touch::default() }
    }

    /// The same composition with each bitmap exchanged, such as pixels for the hash of their PNG.
    pub fn try_map<T, E>(&self, mut exchange: impl FnMut(&B) -> Result<T, E>) -> Result<Composition<T>, E> {
        Ok(Composition {
            size: self.size,
            background: self.background,
            layers: map_layers(&self.layers, &mut exchange)?,
            entrance: self.entrance.clone(),
            exit: self.exit.clone(),
            validity: self.validity,
            touch: self.touch.clone(),
        })
    }

    /// Every bitmap, flipbook frame and poster, in the order in which `try_map` exchanges them.
    pub fn bitmaps(&self) -> Vec<&B> {
        let bitmaps = self.all_layers().into_iter().flat_map(|layer| match &layer.content {
            LayerContent::Solid(_) | LayerContent::Zone(_) | LayerContent::Page(_) | LayerContent::Group(_) => &[],
            LayerContent::Bitmap(bitmap) | LayerContent::Video(Video { poster: bitmap, .. }) => slice::from_ref(bitmap),
            LayerContent::Flipbook(flipbook) => flipbook.frames.as_slice(),
        });
        bitmaps.collect()
    }

    /// Every flipbook, from bottom to top.
    pub fn flipbooks(&self) -> Vec<&Flipbook<B>> {
        let flipbooks = self.all_layers().into_iter().filter_map(|layer| match &layer.content {
            LayerContent::Flipbook(flipbook) => Some(flipbook),
            _ => None,
        });
        flipbooks.collect()
    }

    /// The flipbooks that count from when it appeared, and not by the time of day.
    pub fn played_flipbooks(&self) -> Vec<&Flipbook<B>> {
        fn within<B>(layer: &Layer<B>) -> Vec<&Flipbook<B>> {
            match &layer.content {
                LayerContent::Flipbook(flipbook) if layer.clock.is_none() => vec![flipbook],
                LayerContent::Group(children) if layer.clock.is_none() => children.iter().flat_map(within).collect(),
                _ => Vec::new(),
            }
        }
        self.layers.iter().flat_map(within).collect()
    }

    /// Every video, from bottom to top.
    pub fn videos(&self) -> Vec<&Video<B>> {
        let videos = self.all_layers().into_iter().filter_map(|layer| match &layer.content {
            LayerContent::Video(video) => Some(video),
            _ => None,
        });
        videos.collect()
    }

    /// Each zone's playlist and rectangle, from bottom to top.
    pub fn zones(&self) -> Vec<(&str, Rect)> {
        let zones = self.all_layers().into_iter().filter_map(|layer| match &layer.content {
            LayerContent::Zone(playlist) => Some((playlist.as_str(), layer.rect)),
            _ => None,
        });
        zones.collect()
    }

    /// Every video, from bottom to top, to be changed.
    pub fn videos_mut(&mut self) -> Vec<&mut Video<B>> {
        let videos = self.contents_mut().into_iter().filter_map(|content| match content {
            LayerContent::Video(video) => Some(video),
            _ => None,
        });
        videos.collect()
    }

    /// What the layers show, from bottom to top, with each group replaced by what is in it.
    pub fn contents_mut(&mut self) -> Vec<&mut LayerContent<B>> {
        fn within<B>(layer: &mut Layer<B>) -> Vec<&mut LayerContent<B>> {
            match &mut layer.content {
                LayerContent::Group(children) => children.iter_mut().flat_map(within).collect(),
                content => vec![content],
            }
        }
        self.layers.iter_mut().flat_map(within).collect()
    }

    /// How long after it appeared it has arrived, and so has every widget. Flipbooks and videos play on.
    pub fn settled_ms(&self) -> f64 {
        let motions = self.all_layers().into_iter().filter_map(|layer| layer.motion.as_ref());
        let entrances = motions.filter_map(Motion::keyframes).chain(&self.entrance);
        entrances.map(Keyframes::duration_ms).fold(0.0, f64::max)
    }

    /// Every layer, each group before what is in it.
    fn all_layers(&self) -> Vec<&Layer<B>> {
        fn collect<'a, B>(layers: &'a [Layer<B>], found: &mut Vec<&'a Layer<B>>) {
            for layer in layers {
                found.push(layer);
                if let LayerContent::Group(children) = &layer.content {
                    collect(children, found);
                }
            }
        }
        let mut found = Vec::new();
        collect(&self.layers, &mut found);
        found
    }
}

impl<B> Layer<B> {
    /// A plain, still layer.
    pub fn new(rect: Rect, content: LayerContent<B>) -> Self {
        Self { rect, radius: 0.0, opacity: 1.0, rotation: 0.0, motion: None, clock: None, content }
    }

    /// Whether the layer or anything in it goes by the time of day.
    pub fn tells_time(&self) -> bool {
        self.clock.is_some()
            || matches!(&self.content, LayerContent::Group(children) if children.iter().any(Self::tells_time))
    }

    /// Whether neither the layer nor anything in it ever moves.
    pub fn is_still(&self) -> bool {
        self.motion.is_none()
            && self.clock.is_none()
            && match &self.content {
                LayerContent::Solid(_) | LayerContent::Bitmap(_) => true,
                LayerContent::Flipbook(_) | LayerContent::Video(_) | LayerContent::Zone(_) | LayerContent::Page(_) => {
                    false
                }
                LayerContent::Group(children) => children.iter().all(Self::is_still),
            }
    }
}

fn map_layers<B, T, E>(layers: &[Layer<B>], exchange: &mut dyn FnMut(&B) -> Result<T, E>) -> Result<Vec<Layer<T>>, E> {
    let mut map = |layer: &Layer<B>| {
        let content = match &layer.content {
            LayerContent::Solid(color) => LayerContent::Solid(*color),
            LayerContent::Bitmap(bitmap) => LayerContent::Bitmap(exchange(bitmap)?),
            LayerContent::Flipbook(Flipbook { frames, steps, r#loop }) => {
                let frames = frames.iter().map(&mut *exchange).collect::<Result<_, _>>()?;
                LayerContent::Flipbook(Flipbook { frames, steps: steps.clone(), r#loop: *r#loop })
            }
            LayerContent::Video(video) => {
                let Video { file, duration_ms, muted, r#loop, turned, .. } = *video;
                let (poster, path) = (exchange(&video.poster)?, video.path.clone());
                LayerContent::Video(Video { file, poster, duration_ms, muted, r#loop, turned, path })
            }
            LayerContent::Zone(playlist) => LayerContent::Zone(playlist.clone()),
            LayerContent::Page(page) => LayerContent::Page(page.clone()),
            LayerContent::Group(children) => LayerContent::Group(map_layers(children, exchange)?),
        };
        let Layer { rect, radius, opacity, rotation, .. } = *layer;
        Ok(Layer { rect, radius, opacity, rotation, motion: layer.motion.clone(), clock: layer.clock.clone(), content })
    };
    layers.iter().map(&mut map).collect()
}

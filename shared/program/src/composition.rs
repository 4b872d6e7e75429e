//! A scene after painting: plain layers that any compositor can show.
//!
//! `B` stands for a bitmap: its pixels in a renderer, and a reference to a PNG on the way to a screen.

use placard_scene::{Color, Rect, Size};
use serde::{Deserialize, Serialize};

use crate::{Keyframes, Motion};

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
    /// Layers that are clipped, moved and faded as one.
    Group(Vec<Layer<B>>),
}

impl<B> Composition<B> {
    /// The same composition with each bitmap exchanged, such as pixels for the hash of their PNG.
    pub fn try_map<T, E>(&self, mut exchange: impl FnMut(&B) -> Result<T, E>) -> Result<Composition<T>, E> {
        Ok(Composition {
            size: self.size,
            background: self.background,
            layers: map_layers(&self.layers, &mut exchange)?,
            entrance: self.entrance.clone(),
            exit: self.exit.clone(),
        })
    }

    /// Every bitmap, from bottom to top.
    pub fn bitmaps(&self) -> Vec<&B> {
        fn collect<'a, B>(layers: &'a [Layer<B>], found: &mut Vec<&'a B>) {
            for layer in layers {
                match &layer.content {
                    LayerContent::Solid(_) => {}
                    LayerContent::Bitmap(bitmap) => found.push(bitmap),
                    LayerContent::Group(children) => collect(children, found),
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
        Self { rect, radius: 0.0, opacity: 1.0, rotation: 0.0, motion: None, content }
    }

    /// Whether neither the layer nor anything in it ever moves.
    pub fn is_still(&self) -> bool {
        self.motion.is_none()
            && !matches!(&self.content, LayerContent::Group(inner) if !inner.iter().all(Self::is_still))
    }
}

fn map_layers<B, T, E>(layers: &[Layer<B>], exchange: &mut dyn FnMut(&B) -> Result<T, E>) -> Result<Vec<Layer<T>>, E> {
    let mut map = |layer: &Layer<B>| {
        let content = match &layer.content {
            LayerContent::Solid(color) => LayerContent::Solid(*color),
            LayerContent::Bitmap(bitmap) => LayerContent::Bitmap(exchange(bitmap)?),
            LayerContent::Group(children) => LayerContent::Group(map_layers(children, exchange)?),
        };
        let Layer { rect, radius, opacity, rotation, .. } = *layer;
        Ok(Layer { rect, radius, opacity, rotation, motion: layer.motion.clone(), content })
    };
    layers.iter().map(&mut map).collect()
}

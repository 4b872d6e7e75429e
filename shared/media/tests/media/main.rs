//! Tests of the decoders, on files that the tests make themselves.

mod colors;
mod drawings;
mod inputs;
mod intake;
mod pictures;
mod reels;
mod refusals;
mod sounds;
mod videos;

//! Tests of the decoders, on files that the tests make themselves.

mod colors;
mod drawings;
mod inputs;
mod pictures;
mod refusals;

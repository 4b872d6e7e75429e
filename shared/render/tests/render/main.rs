//! The renderer, from documents to pixels and files.

mod animations;
mod captions;
mod checks;
mod clips;
mod clocks;
mod composing;
mod days;
mod documents;
mod encoding;
mod gpu;
mod inputs;
mod lists;
mod panel;
mod pictures;
mod planes;
mod scenes;
mod text;
mod tickers;
mod tolerance;
mod touch;
mod transitions;
mod walls;
mod web;

/// The same cases on every run.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

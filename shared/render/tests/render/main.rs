//! The renderer, from documents to pixels and files.

mod animations;
mod captions;
mod clips;
mod composing;
mod documents;
mod encoding;
mod gpu;
mod inputs;
mod panel;
mod pictures;
mod planes;
mod scenes;
mod text;
mod tolerance;
mod touch;
mod transitions;
mod walls;

/// The same cases on every run.
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

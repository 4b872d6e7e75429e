//! Tests of scene documents and their catalogues.

mod graphics;
mod validation;

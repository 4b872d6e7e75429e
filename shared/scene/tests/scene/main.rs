//! Tests of scene documents and their catalogues.

mod graphics;
mod locales;
mod validation;

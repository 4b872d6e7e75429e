//! Tests of scene documents and their catalogues.

mod calendars;
mod celebrations;
mod bindings;
mod graphics;
mod lists;
mod locales;
mod validation;

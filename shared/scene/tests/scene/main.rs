//! Tests of scene documents and their catalogues.

mod bindings;
mod calendars;
mod celebrations;
mod graphics;
mod lists;
mod locales;
mod validation;

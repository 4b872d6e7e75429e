//! The server, tested through its real doors.

mod api;
mod app;
mod samples;
mod screen;

mod scenes;

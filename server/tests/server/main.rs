//! The server, tested through its real doors.

mod api;
mod app;
mod samples;
mod screen;
mod table;

mod access;
mod checkins;
mod command_line;
mod fleet;
mod limits;
mod links;
mod mcp;
mod pairing;
mod pipeline;
mod rest;
mod retries;
mod scenes;

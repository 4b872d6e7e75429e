//! The server, tested through its real doors.

mod api;
mod app;
mod media_files;
mod people;
mod samples;
mod screen;
mod table;

mod access;
mod checkins;
mod command_line;
mod explaining;
mod fleet;
mod limits;
mod links;
mod mcp;
mod media_handover;
mod media_intake;
mod media_library;
mod pairing;
mod pipeline;
mod places;
mod playlists;
mod programs;
mod recycle_bin;
mod rest;
mod retries;
mod scenes;
mod takeovers;
mod zones;

//! The Placard server and command line. Imports point down this list.

mod app;

// Doors. No rule and no SQL lives in them.
pub mod cli;
mod demo;
mod http;
mod mcp;
mod portal;

// Features: their operations and their SQL. Each may use those before it in `access`, `displays`, `media`, `data`,
// `scenes`, `programs`, `fleet`, `checkin`, `reviews`, `restoring`.
mod access;
mod checkin;
mod data;
mod displays;
mod fleet;
mod media;
mod programs;
mod restoring;
mod reviews;
mod scenes;

mod obstacles;
mod operation;
mod recycle_bin;

// What everything stands on.
mod audiences;
mod blobs;
mod clock;
mod content;
mod converter;
mod data_folder;
mod db;
mod error;
mod events;
mod id;
mod incoming;
mod jobs;
mod last_uses;
mod mail;
mod outbound;
mod presence;
mod rate;
mod secret;
mod services;
mod settings;
mod studio;
mod tallies;
mod turns;
mod wake;

pub use app::Server;
pub use clock::Clock;
pub use settings::Settings;

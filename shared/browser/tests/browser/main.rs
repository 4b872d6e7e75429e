//! Snapshots by the real Chromium, of sites on loopback.

mod guard;
mod pages;
mod site;

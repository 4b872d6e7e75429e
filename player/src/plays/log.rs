//! The tallies on disk: a line for each change, of which the last counts.
//!
//! Lines are added with no sync. They outlast a kill, and the system gathers them into few writes to a memory card.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Write},
    mem,
    sync::Arc,
};

use parking_lot::Mutex;
use placard_program::checkin::Tally;

use super::ledger::Ledger;
use crate::store::Store;

const NAME: &str = "plays.jsonl";
/// How many outdated lines it may have beyond one for each tally.
const SPARE_LINES: usize = 4096;

pub struct Log {
    store: Arc<Store>,
    /// How many it has, once it has been read.
    lines: Option<usize>,
}

impl Log {
    pub fn new(store: Arc<Store>) -> Self {
        Self { store, lines: None }
    }

    /// Brings the file up to date. The ledger is never locked while the disk is waited for.
    pub fn save(&mut self, ledger: &Mutex<Ledger>) -> io::Result<()> {
        let lines = self.lines.unwrap_or_else(|| self.restore(ledger));
        let mut open = ledger.lock();
        let is_rewrite = mem::take(&mut open.needs_rewrite) || lines > open.len() * 2 + SPARE_LINES;
        let (changed, has_moved) = (open.take_changed(), open.has_moved);
        let tallies = if is_rewrite { open.all().collect() } else { changed };
        drop(open);

        self.lines = Some(tallies.len() + if is_rewrite { 0 } else { lines });
        let result = self.write(&tallies, is_rewrite);
        if result.is_err() && has_moved {
            // Even a full disk can do this, and the tallies then go to the server from memory.
            drop(fs::remove_file(self.store.path(NAME)));
        }
        let mut open = ledger.lock();
        open.has_moved &= open.needs_rewrite;
        open.needs_rewrite |= result.is_err();
        result
    }

    fn restore(&self, ledger: &Mutex<Ledger>) -> usize {
        let Ok(file) = File::open(self.store.path(NAME)) else { return 0 };
        let lines = BufReader::new(file).split(b'\n').map_while(Result::ok);
        for tally in lines.filter_map(|line| serde_json::from_slice(&line).ok()) {
            ledger.lock().restore(tally);
        }
        // A power cut may have left half a line, which would spoil the next.
        ledger.lock().needs_rewrite = true;
        0
    }

    fn write(&self, tallies: &[Tally], is_rewrite: bool) -> io::Result<()> {
        let mut text = Vec::new();
        for tally in tallies {
            serde_json::to_writer(&mut text, tally)?;
            text.push(b'\n');
        }
        match is_rewrite {
            true => self.store.replace(NAME, &text),
            false if text.is_empty() => Ok(()),
            false => File::options().append(true).create(true).open(self.store.path(NAME))?.write_all(&text),
        }
    }
}

//! The content that taps lead to, which a screen holds in advance.

use std::collections::{HashSet, VecDeque};

use placard_program::{Plays, Stack, Visit};
use placard_scene::Tap;

use super::Repertoire;
use crate::{db::Tx, error::Result, id::ContentId, programs::claims::Plan};

impl Repertoire {
    /// A plan's stack, with a playlist for each content that its taps lead to, and theirs in turn. The fewer taps it
    /// takes to reach one, the sooner it is taken in, up to the limit.
    pub fn stack_with_taps(&mut self, tx: Tx, plan: &Plan) -> Result<Stack> {
        let stack = self.stack(tx, plan)?;
        // The other screens of a wall know nothing of a touch, so the one that is touched shows all of the content.
        let look = self.look(if self.crop.is_some() { "#whole" } else { "" }, None);
        let levels = stack.levels.iter().filter(|level| level.kind.takes_taps());
        let mut waiting: VecDeque<_> = levels.map(|level| level.playlist.clone()).collect();
        let (mut searched, mut targets) = (HashSet::new(), HashSet::new());
        while let Some(name) = waiting.pop_front() {
            for id in self.targets_in(&name, &mut searched) {
                if targets.len() < Tap::MAX_TARGETS && targets.insert(id.clone()) {
                    let name = self.add(tx, &ContentId(id.clone()), &look)?;
                    self.playlists.0.insert(Visit::playlist(&id), self.playlists.0[&name].clone());
                    waiting.push_back(name);
                }
            }
        }
        Ok(Stack { playlists: self.playlists.clone(), ..stack })
    }

    /// What the taps of a playlist's scenes name, with those of the playlists in it and in their zones.
    fn targets_in(&self, name: &str, searched: &mut HashSet<String>) -> Vec<String> {
        let playlist = self.playlists.0.get(name).filter(|_| searched.insert(name.into()));
        let mut targets = Vec::new();
        for entry in playlist.into_iter().flat_map(|playlist| &playlist.entries) {
            match &entry.plays {
                Plays::Playlist(inner) => targets.extend(self.targets_in(inner, searched)),
                Plays::Item(item) => {
                    let picture = &self.pictures[&item.content_id];
                    targets.extend(picture.document.tap_targets().map(str::to_owned));
                    targets.extend(picture.zones.iter().flat_map(|zone| self.targets_in(zone, searched)));
                }
            }
        }
        targets
    }
}

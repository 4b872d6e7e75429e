//! The record that makes each command run once, and its result arrive.

use std::collections::VecDeque;

use placard_program::checkin::CommandResult;

/// How many ended commands are remembered. The server repeats one only while its result is on the way.
const REMEMBERED: usize = 256;
/// How many of them the next run is told of.
const HANDED_ON: usize = 32;

/// The commands that have arrived.
#[derive(Debug, Default)]
pub struct Commands {
    /// The ids of those that have not ended.
    pub running: Vec<String>,
    /// The results that the server may not have yet.
    pub unreported: Vec<CommandResult>,
    ended: VecDeque<CommandResult>,
}

impl Commands {
    /// Begins with the commands that earlier runs have ended, and with the result that is still to be told.
    pub fn after(ended: Vec<CommandResult>, unreported: Option<CommandResult>) -> Self {
        Self { running: Vec::new(), unreported: Vec::from_iter(unreported), ended: ended.into() }
    }

    /// How the last few ended, the latest first.
    pub fn latest(&self) -> Vec<CommandResult> {
        self.ended.iter().take(HANDED_ON).cloned().collect()
    }

    /// Notes a command's arrival, and says whether to run it. One that has ended has its result sent again.
    pub fn arrive(&mut self, id: &str) -> bool {
        if let Some(result) = self.ended.iter().find(|result| result.id == id) {
            if !self.unreported.contains(result) {
                self.unreported.push(result.clone());
            }
            return false;
        }
        let is_new = !self.running.iter().any(|running| running == id);
        if is_new {
            self.running.push(id.into());
        }
        is_new
    }

    /// Notes how a command ended.
    pub fn end(&mut self, id: &str, error: Option<String>) {
        self.running.retain(|running| running != id);
        self.unreported.push(CommandResult { id: id.into(), error: error.clone() });
        self.ended.push_front(CommandResult { id: id.into(), error });
        self.ended.truncate(REMEMBERED);
    }

    /// Notes that the server has these results.
    pub fn reported(&mut self, results: &[CommandResult]) {
        self.unreported.retain(|result| !results.contains(result));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_command_runs_once_and_gets_its_result_again() {
        let mut commands = Commands::default();
        assert_eq!([commands.arrive("a"), commands.arrive("a")], [true, false]);
        commands.end("a", Some("no".into()));
        let results = commands.unreported.clone();
        assert_eq!((commands.running.len(), results.len()), (0, 1));
        commands.reported(&results);
        assert!(commands.unreported.is_empty());
        assert_eq!([commands.arrive("a"), commands.arrive("a")], [false, false]);
        assert_eq!(commands.unreported, results);
    }
}

//! What is going wrong now, and what has lately.

use placard_program::checkin::RecentError;

use crate::fault::Fault;

const RECENT: usize = 10;

/// Who reports faults.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Screen,
    Downloads,
    Saving,
    Pages,
}

/// The faults of the present, and the last few that began.
#[derive(Default)]
pub struct Faults {
    current: [Vec<Fault>; 4],
    /// Oldest first, each with its wall time.
    recent: Vec<(i64, Fault)>,
}

impl Faults {
    /// Replaces one origin's faults, and says whether they differ.
    pub fn replace(&mut self, origin: Origin, faults: Vec<Fault>, wall_ms: i64) -> bool {
        let before = std::mem::replace(&mut self.current[origin as usize], faults.clone());
        for fault in faults.iter().filter(|fault| !before.contains(fault)) {
            // The screen logs its own.
            if origin != Origin::Screen {
                tracing::warn!("{}", fault.message);
            }
            self.note(fault.clone(), wall_ms);
        }
        before != faults
    }

    /// Remembers an error. The oldest of those that are over makes room for it.
    pub fn note(&mut self, fault: Fault, wall_ms: i64) {
        self.recent.retain(|(_, known)| *known != fault);
        if self.recent.len() >= RECENT {
            self.recent.remove(self.recent.iter().position(|(_, known)| !self.is_current(known)).unwrap_or(0));
        }
        self.recent.push((wall_ms, fault));
    }

    /// Those of the present, in plain words.
    pub fn messages(&self) -> Vec<String> {
        self.current.iter().flatten().map(|fault| fault.message.clone()).collect()
    }

    /// The last few.
    pub fn recent(&self) -> Vec<RecentError> {
        let error = |(at_ms, fault): &(i64, Fault)| RecentError {
            at_ms: *at_ms,
            kind: fault.kind,
            message: fault.message.clone(),
            lasts: fault.withholds && self.is_current(fault),
        };
        self.recent.iter().map(error).collect()
    }

    fn is_current(&self, fault: &Fault) -> bool {
        self.current.iter().flatten().any(|current| current == fault)
    }
}

#[cfg(test)]
mod tests {
    use placard_program::checkin::Trouble;

    use super::*;

    #[test]
    fn a_fault_that_lasts_outlives_passing_ones_and_a_repeat_is_listed_once() {
        let (mut faults, full) = (Faults::default(), Fault::new(Trouble::DiskFull, "full".into()));
        assert_eq!([1, 2].map(|ms| faults.replace(Origin::Downloads, vec![full.clone()], ms)), [true, false]);
        (10..40).for_each(|ms| faults.note(Fault::new(Trouble::Network, (ms / 2).to_string()), ms));
        let recent = faults.recent();
        let lasting = Vec::from_iter(recent.iter().filter(|error| error.lasts).map(|error| error.at_ms));
        assert_eq!((recent.len(), lasting, recent[8].at_ms, recent[9].at_ms), (RECENT, vec![1], 37, 39));
        faults.replace(Origin::Downloads, Vec::new(), 50);
        assert_eq!((faults.recent()[0].lasts, faults.messages().len()), (false, 0));
    }
}

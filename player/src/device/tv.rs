//! What to say to a TV over CEC, and when.

use std::{io, time::Duration};

use placard_program::checkin::Panel;

const TV: u8 = 0x0;
/// As a destination, everyone. As a sender, a device that has no address.
const ANYONE: u8 = 0xf;
const IMAGE_VIEW_ON: u8 = 0x04;
const STANDBY: u8 = 0x36;
const ACTIVE_SOURCE: u8 = 0x82;
const GIVE_POWER_STATUS: u8 = 0x8f;
const REPORT_POWER_STATUS: u8 = 0x90;

const ROUTINE: Duration = Duration::from_secs(20);
const WATCHFUL: Duration = Duration::from_secs(2);
/// How often a TV is looked at closely after it was told something. One that is changing state may ignore that.
const FOLLOW_UPS: u8 = 6;

/// What the panel should do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wish {
    /// Whether it is to be on, an emergency aside.
    pub is_on: bool,
    /// Whether an emergency wants it on, whoever switched it off.
    pub is_emergency: bool,
    /// Counts commands, so that one is passed on even if it asks for what was wished already.
    pub commands: u32,
}

/// The player's place on a bus.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub logical: u8,
    /// The chain of HDMI inputs that leads to it.
    pub physical: [u8; 2],
}

/// One CEC bus. No call takes much over a second, and only the adapter's own failure is an error.
pub trait Adapter {
    /// Claims an address if it has none. There is none while the cable shows no TV.
    fn address(&self) -> io::Result<Option<Address>>;
    /// Sends a header, an opcode and its operands, and says whether they were acknowledged.
    fn send(&self, frame: &[u8]) -> io::Result<bool>;
    /// Sends the same, and gives the first operand of the reply with this opcode, if one comes.
    fn ask(&self, frame: &[u8], reply: u8) -> io::Result<Option<u8>>;
}

/// What is known of the TV.
#[derive(Default)]
pub struct Tv {
    wish: Option<Wish>,
    is_told: bool,
    follow_ups: u8,
    /// Whether an emergency found it put in standby by its remote, which is how it is left afterwards.
    was_asleep: bool,
    answers: bool,
}

impl Wish {
    /// Whether the output is to be lit.
    pub fn is_lit(self) -> bool {
        self.is_on || self.is_emergency
    }
}

impl Tv {
    /// Brings the TV into line with a wish, and gives its state if it tells.
    ///
    /// It is told once for each change, so its remote has the last word, except in an emergency.
    pub fn tend(&mut self, wish: Wish, adapters: &[impl Adapter]) -> io::Result<Option<Panel>> {
        let before = self.wish.replace(wish);
        let is_as_before = before.is_some_and(|old| (old.is_on, old.commands) == (wish.is_on, wish.commands));
        let is_alarm = wish.is_emergency && !before.is_some_and(|old| old.is_emergency);
        self.was_asleep &= is_as_before;
        self.follow_ups = self.follow_ups.saturating_sub(1);
        if before != Some(wish) {
            (self.is_told, self.follow_ups) = (false, FOLLOW_UPS);
        }
        let Some((adapter, address)) = connected(adapters)? else {
            (self.is_told, self.answers) = (false, false);
            // Many a TV in standby hides from the cable. This one message may be sent with no address.
            if self.wants_on(wish) && (wish.is_emergency || self.follow_ups > 0) {
                adapters.iter().for_each(|adapter| drop(adapter.send(&[header(ANYONE, TV), IMAGE_VIEW_ON])));
            }
            return Ok(None);
        };
        // An emergency does not wait for a TV that never answers.
        if is_alarm && is_as_before && self.answers {
            self.was_asleep = status(adapter, address)? == Some(Panel::Standby);
        }
        let is_on = self.wants_on(wish);
        if !self.is_told {
            self.is_told = tell(adapter, address, is_on)?;
        }
        let state = status(adapter, address)?;
        self.answers = state.is_some();
        match state.map(|state| state == Panel::On) {
            Some(is) if is == is_on => self.follow_ups = 0,
            Some(_) if wish.is_emergency || self.follow_ups > 1 => self.is_told = false,
            _ => {}
        }
        self.was_asleep &= wish.is_emergency || self.follow_ups > 0;
        Ok(state)
    }

    /// How long it can be left alone.
    pub fn pause(&self) -> Duration {
        if self.follow_ups > 0 || self.wish.is_some_and(|wish| wish.is_emergency) { WATCHFUL } else { ROUTINE }
    }

    fn wants_on(&self, wish: Wish) -> bool {
        wish.is_emergency || (wish.is_on && !self.was_asleep)
    }
}

/// The first adapter whose cable shows a TV.
fn connected<A: Adapter>(adapters: &[A]) -> io::Result<Option<(&A, Address)>> {
    let found = adapters.iter().filter_map(|adapter| Some(adapter.address().transpose()?.map(|at| (adapter, at))));
    found.min_by_key(Result::is_err).transpose()
}

fn tell(adapter: &impl Adapter, Address { logical, physical }: Address, is_on: bool) -> io::Result<bool> {
    let is_heard = adapter.send(&[header(logical, TV), if is_on { IMAGE_VIEW_ON } else { STANDBY }])?;
    if is_on && is_heard {
        adapter.send(&[header(logical, ANYONE), ACTIVE_SOURCE, physical[0], physical[1]])?;
    }
    Ok(is_heard)
}

/// A TV on its way to a state counts as being in it.
fn status(adapter: &impl Adapter, address: Address) -> io::Result<Option<Panel>> {
    Ok(match adapter.ask(&[header(address.logical, TV), GIVE_POWER_STATUS], REPORT_POWER_STATUS)? {
        Some(0 | 2) => Some(Panel::On),
        Some(1 | 3) => Some(Panel::Standby),
        _ => None,
    })
}

fn header(from: u8, to: u8) -> u8 {
    from << 4 | to
}

#[cfg(test)]
mod tests {
    use std::{
        cell::{Cell, RefCell},
        slice,
    };

    use super::*;

    const ON: Wish = Wish { is_on: true, is_emergency: false, commands: 0 };
    const OFF: Wish = Wish { is_on: false, ..ON };
    const WAKE: &str = "4004 4f822100 408f";

    /// A TV on input 2.1.0.0.
    #[derive(Default)]
    struct Fake {
        is_unplugged: Cell<bool>,
        is_silent: Cell<bool>,
        is_asleep: Cell<bool>,
        frames: RefCell<Vec<String>>,
    }

    impl Adapter for Fake {
        fn address(&self) -> io::Result<Option<Address>> {
            Ok((!self.is_unplugged.get()).then_some(Address { logical: 4, physical: [0x21, 0] }))
        }

        fn send(&self, frame: &[u8]) -> io::Result<bool> {
            self.frames.borrow_mut().push(hex::encode(frame));
            if !self.is_silent.get() && [IMAGE_VIEW_ON, STANDBY].contains(&frame[1]) {
                self.is_asleep.set(frame[1] == STANDBY);
            }
            Ok(!self.is_silent.get())
        }

        fn ask(&self, frame: &[u8], reply: u8) -> io::Result<Option<u8>> {
            assert_eq!(reply, 0x90);
            Ok(self.send(frame)?.then_some(self.is_asleep.get().into()))
        }
    }

    fn tend(tv: &mut Tv, bus: &Fake, wish: Wish) -> (String, Option<Panel>) {
        let state = tv.tend(wish, slice::from_ref(bus)).unwrap();
        (bus.frames.take().join(" "), state)
    }

    fn alarmed(wish: Wish) -> Wish {
        Wish { is_emergency: true, ..wish }
    }

    #[test]
    fn each_change_is_told_once_and_the_remote_has_the_last_word() {
        let (mut tv, bus) = Default::default();
        assert_eq!(tend(&mut tv, &bus, ON), (WAKE.into(), Some(Panel::On)));
        assert_eq!(tend(&mut tv, &bus, OFF), ("4036 408f".into(), Some(Panel::Standby)));
        assert_eq!(tend(&mut tv, &bus, ON).0, WAKE);
        bus.is_asleep.set(true);
        for _ in 0..2 {
            assert_eq!((tend(&mut tv, &bus, ON), tv.pause()), (("408f".into(), Some(Panel::Standby)), ROUTINE));
        }
        assert_eq!(tend(&mut tv, &bus, Wish { commands: 1, ..ON }), (WAKE.into(), Some(Panel::On)));
    }

    #[test]
    fn an_emergency_keeps_waking_a_tv_and_then_leaves_it_as_it_was() {
        for (wish, was_asleep, after) in
            [(ON, true, Panel::Standby), (ON, false, Panel::On), (OFF, true, Panel::Standby)]
        {
            let (mut tv, bus) = Default::default();
            tend(&mut tv, &bus, wish);
            bus.is_asleep.set(was_asleep);
            assert_eq!(tend(&mut tv, &bus, alarmed(wish)), (format!("408f {WAKE}"), Some(Panel::On)));
            bus.is_asleep.set(true);
            tend(&mut tv, &bus, alarmed(wish));
            assert_eq!((tend(&mut tv, &bus, alarmed(wish)), tv.pause()), ((WAKE.into(), Some(Panel::On)), WATCHFUL));
            assert_eq!(tend(&mut tv, &bus, wish).1, Some(after));
        }
    }

    #[test]
    fn an_opening_time_during_an_emergency_leaves_the_tv_on() {
        let (mut tv, bus) = Default::default();
        let states = [OFF, alarmed(OFF), alarmed(ON), ON].map(|wish| tend(&mut tv, &bus, wish).1.unwrap());
        assert_eq!(states, [Panel::Standby, Panel::On, Panel::On, Panel::On]);
    }

    #[test]
    fn a_silent_bus_delays_no_emergency_and_is_told_when_it_answers() {
        let (mut tv, bus) = (Tv::default(), Fake { is_silent: true.into(), ..Fake::default() });
        for _ in 0..=FOLLOW_UPS {
            assert_eq!(tend(&mut tv, &bus, ON), ("4004 408f".into(), None));
        }
        assert_eq!(tv.pause(), ROUTINE);
        assert_eq!(tend(&mut tv, &bus, alarmed(ON)).0, "4004 408f");
        bus.is_silent.set(false);
        assert_eq!(tend(&mut tv, &bus, alarmed(ON)).0, WAKE);
    }

    #[test]
    fn a_tv_that_hides_from_the_cable_is_woken_with_no_address() {
        let (mut tv, bus) = (Tv::default(), Fake { is_unplugged: true.into(), ..Fake::default() });
        assert_eq!(tend(&mut tv, &bus, OFF), (String::new(), None));
        assert_eq!(tend(&mut tv, &bus, ON), ("f004".into(), None));
        bus.is_unplugged.set(false);
        assert_eq!(tend(&mut tv, &bus, ON).0, WAKE);
    }
}

//! The kernel's CEC devices.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use cec_linux::{
    Capabilities, CecDevice, CecLogAddrType, CecLogAddrs, CecLogicalAddress, CecOpcode, CecPhysicalAddress,
    CecPrimDevType, VendorID, Version,
};

use super::tv::{Adapter, Address};

/// What the TV calls the player's input.
const NAME: &[u8] = b"Placard";

/// The devices that the machine has now.
pub fn devices() -> Vec<PathBuf> {
    let names = fs::read_dir("/sys/bus/cec/devices").into_iter().flatten().flatten();
    let mut paths: Vec<_> = names.map(|entry| Path::new("/dev").join(entry.file_name())).collect();
    paths.sort();
    paths
}

/// Opens a device. The kernel keeps its address, and answers for it, after it is closed.
pub fn open(path: &Path) -> io::Result<CecDevice> {
    CecDevice::open(path)
}

impl Adapter for CecDevice {
    fn address(&self) -> io::Result<Option<Address>> {
        let physical = self.get_phys()?;
        if physical == CecPhysicalAddress::INVALID {
            return Ok(None);
        }
        if self.get_log()?.mask().is_empty() && self.get_capas()?.capabilities().contains(Capabilities::LOG_ADDRS) {
            let (kind, role) = ([CecPrimDevType::PLAYBACK], [CecLogAddrType::PLAYBACK]);
            let claim = CecLogAddrs::new(VendorID::NONE, Version::V1_4, NAME.into(), &kind, &role);
            match self.set_log(CecLogAddrs::default()).and_then(|()| self.set_log(claim)) {
                // The kernel is claiming one by itself, as it does when a cable comes back.
                Err(error) if error.kind() == io::ErrorKind::ResourceBusy => {}
                other => other?,
            }
        }
        let logical = (0..16).find({
            let claimed = self.get_log()?.mask().bits();
            move |address| claimed >> address & 1 == 1
        });
        Ok(logical.map(|logical| Address { logical, physical: physical.to_bytes() }))
    }

    fn send(&self, frame: &[u8]) -> io::Result<bool> {
        let (from, to, opcode, operands) = parts(frame)?;
        Ok(unless_silent(self.transmit_data(from, to, opcode, operands))?.is_some())
    }

    fn ask(&self, frame: &[u8], reply: u8) -> io::Result<Option<u8>> {
        let ((from, to, opcode, operands), reply) = (parts(frame)?, reply.try_into().map_err(io::Error::other)?);
        let operands = unless_silent(self.request_data(from, to, opcode, operands, reply))?;
        Ok(operands.and_then(|operands| operands.first().copied()))
    }
}

fn parts(frame: &[u8]) -> io::Result<(CecLogicalAddress, CecLogicalAddress, CecOpcode, &[u8])> {
    let address = |nibble: u8| CecLogicalAddress::try_from(nibble).map_err(io::Error::other);
    Ok((address(frame[0] >> 4)?, address(frame[0] & 0xf)?, frame[1].try_into().map_err(io::Error::other)?, &frame[2..]))
}

/// An error that does not come from the kernel says only that nobody on the bus answered.
fn unless_silent<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    result.map(Some).or_else(|error| if error.raw_os_error().is_some() { Err(error) } else { Ok(None) })
}

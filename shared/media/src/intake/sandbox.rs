//! Keeping a program that follows links in documents away from the server's files and from the network.

use std::{io, path::Path};

/// What a program needs to start and to set text. `/etc` as a whole would hold the server's own settings.
#[cfg(target_os = "linux")]
const SYSTEM: [&str; 13] = [
    "/usr",
    "/bin",
    "/lib",
    "/lib64",
    "/dev/urandom",
    "/etc/fonts",
    "/etc/ld.so.cache",
    "/etc/libreoffice",
    "/etc/localtime",
    "/nix/store",
    "/var/cache/fontconfig",
    "/var/lib/libreoffice",
    "/var/spool/libreoffice",
];

/// From now on this thread, and the programs that it starts, can use only `home`, read only `installation` and the
/// system's own files, and open no TCP connection. A kernel without Landlock enforces none of it, and one before 6.7
/// only the part about files.
#[cfg(target_os = "linux")]
pub fn enter(home: &Path, installation: &Path) -> io::Result<()> {
    use landlock::{ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, path_beneath_rules};

    let (all, read) = (AccessFs::from_all(ABI::V4), AccessFs::from_read(ABI::V4));
    let restrict = || {
        Ruleset::default()
            .handle_access(all)?
            .handle_access(AccessNet::from_all(ABI::V4))?
            .create()?
            .add_rules(path_beneath_rules(SYSTEM.map(Path::new).into_iter().chain([installation]), read))?
            .add_rules(path_beneath_rules([home, Path::new("/dev/null")], all))?
            // LibreOffice listens there for a second instance, whatever `TMPDIR` says.
            .add_rules(path_beneath_rules(["/tmp"], AccessFs::MakeSock | AccessFs::RemoveFile))?
            .restrict_self()
    };
    restrict().map(drop).map_err(io::Error::other)
}

/// Other systems rely on LibreOffice's settings alone.
#[cfg(not(target_os = "linux"))]
pub fn enter(_home: &Path, _installation: &Path) -> io::Result<()> {
    Ok(())
}

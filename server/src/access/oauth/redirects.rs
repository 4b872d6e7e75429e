//! The addresses to which a browser may be sent back.

use url::{Host, Url};

use super::Code;
use crate::error::Result;

const MAX_LENGTH: usize = 2000;

/// Schemes that a browser acts on itself, or that have no encryption. Any other is taken to be an app's own.
const NO_APPS: &str = "about blob chrome chrome-extension content data file filesystem ftp intent jar javascript \
                       mailto moz-extension tel vbscript view-source ws wss";

/// Whether it is plain HTTP that never leaves the machine.
pub fn is_loopback(address: &Url) -> bool {
    let is_local = |host| match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    };
    address.scheme() == "http" && address.host().is_some_and(is_local)
}

/// Whether it has neither a user nor a fragment, which can hide what an address is.
pub fn is_plain(address: &Url) -> bool {
    address.username().is_empty() && address.password().is_none() && address.fragment().is_none()
}

/// An address that a client may register.
pub fn checked(text: &str) -> Result<Url> {
    let refuse = |why: &str| Code::InvalidRedirectUri.because(format!("The redirect URI {text:.100} {why}."));
    let address = Url::parse(text).map_err(|_| refuse("is no absolute address"))?;
    if address.as_str().len() > MAX_LENGTH {
        Err(refuse(&format!("is past the limit of {MAX_LENGTH} characters")))
    } else if NO_APPS.split_whitespace().any(|scheme| scheme == address.scheme()) {
        Err(refuse("must use https, or a scheme of the app's own"))
    } else if address.scheme() == "http" && !is_loopback(&address) {
        Err(refuse("must use https, unless its host is localhost, 127.0.0.1 or [::1]"))
    } else if !is_plain(&address) {
        Err(refuse("must have no user and no fragment"))
    } else {
        Ok(address)
    }
}

/// The address that a request asks for, if it is a registered one. A native app listens on whichever port is free.
pub fn matched(registered: &[Url], asked: Option<&str>) -> Option<Url> {
    let asked = match (asked, registered) {
        (None, [only]) => return Some(only.clone()),
        (asked, _) => Url::parse(asked?).ok()?,
    };
    let on_any_port = |address: &Url| {
        let mut address = address.clone();
        if is_loopback(&address) {
            address.set_port(None).ok();
        }
        address
    };
    registered.iter().any(|own| on_any_port(own) == on_any_port(&asked)).then_some(asked)
}

/// What a person is told of an address: its host, and its scheme if that is an app's own.
pub fn destination(address: &Url) -> String {
    match address.scheme() {
        "http" | "https" => address.authority().into(),
        scheme => format!("{scheme}://{}", address.authority()),
    }
}

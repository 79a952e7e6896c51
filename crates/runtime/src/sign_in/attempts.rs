//! The limits on guessing passwords: at one name, and from one address at many names.

use std::net::{IpAddr, Ipv6Addr};

use jiff::{SignedDuration, Timestamp};

use crate::{Error, Result, Runtime};

const WINDOW: SignedDuration = SignedDuration::from_mins(15);

#[derive(Clone, Copy)]
pub(super) enum Counted<'a> {
    Name(&'a str),
    Address(IpAddr),
}

impl Counted<'_> {
    fn most(self) -> u32 {
        match self {
            Self::Name(_) => 5,
            Self::Address(_) => 30,
        }
    }

    /// One subscriber has a whole IPv6 network of 64 bits.
    pub fn key(self) -> String {
        match self {
            Self::Name(name) => format!("name {name}"),
            Self::Address(address) => match address.to_canonical() {
                IpAddr::V4(address) => format!("address {address}"),
                IpAddr::V6(address) => {
                    format!("network {}", Ipv6Addr::from_bits(address.to_bits() >> 64 << 64))
                }
            },
        }
    }
}

impl Runtime {
    pub(super) async fn count_attempt(&self, counted: Counted<'_>) -> Result<()> {
        let expires = Timestamp::now() + WINDOW;
        if self.store().count_attempt(&counted.key(), counted.most(), expires).await? {
            return Ok(());
        }
        Err(Error::Forbidden(format!(
            "Too many attempts. Wait {} minutes, or ask your administrator for a sign-in link.",
            WINDOW.as_mins()
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_subscribers_addresses_count_together() {
        let key = |address: &str| Counted::Address(address.parse().unwrap()).key();
        assert_eq!(
            ["2001:db8:0:1::7", "2001:db8:0:1:ffff::", "::ffff:192.0.2.1"].map(key),
            ["network 2001:db8:0:1::", "network 2001:db8:0:1::", "address 192.0.2.1"]
        );
    }
}

//! The limits on guessing passwords: at one name, and from one address at many names.

use std::net::{IpAddr, Ipv6Addr};

use countersign_store::Store;
use jiff::SignedDuration;

use crate::{Error, Result};

pub(crate) const WINDOW: SignedDuration = SignedDuration::from_mins(15);

#[derive(Clone, Copy)]
pub(crate) enum Counted<'a> {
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

    /// Counts one attempt, or refuses it if there have been too many.
    pub async fn count(self, store: &Store) -> Result<()> {
        let is_allowed =
            store.count_attempt(&self.key(), self.most(), store.now() + WINDOW).await?;
        is_allowed.then_some(()).ok_or(Error::TooManyAttempts)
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

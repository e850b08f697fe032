//! Where a redirect, or an address from a page or a document, may lead.

use std::{collections::HashSet, net::IpAddr, str::FromStr};

use parking_lot::Mutex;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

/// Whose server a redirect leads to, from the most trusted to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hop {
    Same,
    Allowed,
    /// Its name is to be resolved by [`Reach`].
    Stranger,
}

/// What may be reached besides public hosts and allowed ones.
#[derive(Clone, Debug, Default)]
pub struct Confinement {
    /// An address that the operator gave, whose server is trusted.
    pub given: Option<Url>,
    /// Whether any server on this machine is.
    pub allows_loopback: bool,
}

/// A host that the operator trusts, on one port or on all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AllowedHost {
    host: String,
    port: Option<u16>,
}

impl FromStr for AllowedHost {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let wrong = "give a host's name or address, such as gpu.lan:8000";
        let has_scheme = text.contains("://");
        // A scheme with no usual port keeps any port that is written.
        let url = Url::parse(&if has_scheme { text.to_owned() } else { format!("any://{text}") });
        let url = url.map_err(|_| wrong)?;
        let host = url.host_str().ok_or(wrong)?.to_lowercase();
        Ok(Self { host, port: url.port_or_known_default() })
    }
}

/// Whether the URL names this machine.
pub fn is_loopback(url: &Url) -> bool {
    url.host_str() == Some("localhost")
        || address_of(url).is_some_and(|address| address.is_loopback())
}

fn address_of(url: &Url) -> Option<IpAddr> {
    match url.host()? {
        Host::Domain(name) => name.parse().ok(),
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
    }
}

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => {
            let is_special = matches!(address.octets(), [0 | 224.., ..] | [100, 64..=127, ..]);
            !(is_special
                || address.is_private()
                || address.is_loopback()
                || address.is_link_local())
        }
        // Global unicast, less the tunnels that carry an IPv4 address.
        IpAddr::V6(address) => {
            matches!(address.segments(), [0x2000..=0x3fff, ..])
                && !matches!(address.segments(), [0x2002, ..] | [0x2001, 0, ..])
        }
    }
}

#[derive(Debug)]
pub(crate) struct Reach {
    pub(crate) offline: bool,
    allowed: Vec<AllowedHost>,
    /// Names that only a redirect gave, which must resolve to public addresses. A proxy's name need not.
    strangers: Mutex<HashSet<String>>,
}

impl Reach {
    pub(crate) fn new(offline: bool, allowed: Vec<AllowedHost>) -> Self {
        Self { offline, allowed, strangers: Mutex::default() }
    }

    pub(crate) fn allows(&self, url: &Url) -> bool {
        self.allowed.iter().any(|allowed| {
            url.host_str() == Some(&allowed.host)
                && allowed.port.is_none_or(|port| Some(port) == url.port_or_known_default())
        })
    }

    /// None if the address may not be reached.
    pub(crate) fn judge_given(&self, url: &Url, confinement: &Confinement) -> Option<Hop> {
        let is_given =
            confinement.given.as_ref().is_some_and(|given| given.origin() == url.origin());
        if is_given || self.allows(url) || (confinement.allows_loopback && is_loopback(url)) {
            return Some(Hop::Same);
        }
        self.stranger(url)
    }

    fn stranger(&self, url: &Url) -> Option<Hop> {
        if is_loopback(url) || address_of(url).is_some_and(|to| !is_public(to)) {
            return None;
        }
        self.strangers.lock().extend(url.domain().map(str::to_owned));
        Some(Hop::Stranger)
    }

    /// Where a redirect of a request to `first` leads, or why it is not followed. A request with
    /// a body holds the user's words or images, so it goes to no stranger.
    pub(crate) fn judge(
        &self,
        first: &Url,
        next: &Url,
        has_body: bool,
    ) -> Result<Hop, &'static str> {
        let is_upgrade = first.host() == next.host()
            && (first.port(), next.port(), next.scheme()) == (None, None, "https");
        if self.offline && !is_loopback(next) {
            Err("--offline allows nothing off this machine")
        } else if first.origin() == next.origin() || is_upgrade {
            Ok(Hop::Same)
        } else if self.allows(next) {
            Ok(Hop::Allowed)
        } else {
            let hop = self.stranger(next).filter(|_| !has_body);
            hop.ok_or("its new address is not allowed. If you trust it, give --allow-host")
        }
    }
}

impl Resolve for Reach {
    fn resolve(&self, name: Name) -> Resolving {
        let is_stranger = self.strangers.lock().contains(name.as_str());
        Box::pin(async move {
            let addresses: Vec<_> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            if is_stranger && !addresses.iter().all(|address| is_public(address.ip())) {
                let name = name.as_str();
                let cause =
                    format!("{name} is on a private network. If you trust it, give --allow-host");
                return Err(cause.into());
            }
            Ok(Box::new(addresses.into_iter()) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn follows(from: &str, to: &str, has_body: bool) -> bool {
        let reach = Reach::new(false, vec!["gpu.lan:8000".parse().unwrap()]);
        reach.judge(&from.parse().unwrap(), &to.parse().unwrap(), has_body).is_ok()
    }

    #[rstest]
    #[case("https://tiles.example/1", "https://cdn.example/1", true)]
    #[case("http://10.0.0.1/1", "http://10.0.0.1/2", true)]
    #[case("https://tiles.example/1", "http://10.0.0.1/", false)]
    #[case("https://tiles.example/1", "http://169.254.0.1/", false)]
    #[case("https://tiles.example/1", "http://[::ffff:192.168.0.1]/", false)]
    #[case("https://tiles.example/1", "http://[fd00::1]/", false)]
    #[case("https://tiles.example/1", "http://0.0.0.0/", false)]
    #[case("https://tiles.example/1", "http://localhost/", false)]
    #[case("http://127.0.0.1:8000/1", "http://127.0.0.1:8001/1", false)]
    fn a_get_may_move_only_to_a_public_host(
        #[case] from: &str,
        #[case] to: &str,
        #[case] ok: bool,
    ) {
        assert_eq!(follows(from, to, false), ok);
    }

    #[rstest]
    #[case("https://model.example/v2", true)]
    #[case("http://gpu.lan:8000/v1", true)]
    #[case("http://gpu.lan:8001/v1", false)]
    #[case("https://other.example/v1", false)]
    fn a_post_stays_with_its_server_or_an_allowed_one(#[case] to: &str, #[case] ok: bool) {
        assert_eq!(follows("http://model.example/v2", to, true), ok);
    }

    #[rstest]
    #[case("https://tiles.example/wms", Some(Hop::Stranger))]
    #[case("http://gpu.lan:8000/wms", Some(Hop::Same))]
    #[case("http://10.0.0.1/wms", None)]
    #[case("http://localhost:8080/wms", None)]
    fn a_pasted_address_must_be_public_or_allowed(#[case] url: &str, #[case] hop: Option<Hop>) {
        let reach = Reach::new(false, vec!["gpu.lan:8000".parse().unwrap()]);
        assert_eq!(reach.judge_given(&url.parse().unwrap(), &Confinement::default()), hop);
    }

    #[test]
    fn offline_no_redirect_leaves_the_machine() {
        let reach = Reach::new(true, vec!["tiles.example".parse().unwrap()]);
        let [from, to] =
            ["http://localhost/", "http://tiles.example/"].map(|url| url.parse().unwrap());
        assert!(reach.judge(&from, &to, false).is_err());
    }

    #[tokio::test]
    async fn a_name_from_a_redirect_may_not_resolve_to_a_private_address() {
        let reach = Reach::new(false, Vec::new());
        assert!(reach.resolve("localhost".parse().unwrap()).await.is_ok());
        reach.strangers.lock().insert("localhost".to_owned());
        assert!(reach.resolve("localhost".parse().unwrap()).await.is_err());
    }
}

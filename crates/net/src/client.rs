use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, OnceLock},
    time::Duration,
};

use bytes::{Bytes, BytesMut};
use parking_lot::Mutex;
use reqwest::{
    Client, Method, Request, Response, StatusCode,
    header::{AUTHORIZATION, CONTENT_RANGE, CONTENT_TYPE, HeaderMap, HeaderValue, LOCATION, RANGE},
    redirect,
};
use tokio::sync::Semaphore;
use url::Url;

use crate::{
    AllowedHost, Confinement, NetError, backoff,
    error::root_cause,
    is_loopback,
    reach::{Hop, Reach},
};

const USER_AGENT: &str =
    concat!("geoloupe/", env!("CARGO_PKG_VERSION"), " (finds things in aerial imagery)");
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const GET_TIMEOUT: Duration = Duration::from_secs(30);
/// Overpass frees a slot only some time after a query.
const SHORTEST_FORM_WAIT: Duration = Duration::from_secs(2);
const MAX_REDIRECTS: usize = 5;
const MAX_BODY_BYTES: usize = 64 << 20;
/// As many as a browser would open.
const GETS_PER_HOST: usize = 6;

/// The body of a successful GET, with its headers.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Fetched {
    pub body: Bytes,
    pub headers: HeaderMap,
}

/// The way out of this process. Clones share connections and limits.
#[derive(Clone, Debug)]
pub struct HttpClient(Arc<Shared>, Option<Arc<Confinement>>);

/// A failed GET, with whatever the server said about it.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Refused {
    pub error: NetError,
    pub body: Bytes,
}

/// Each has a client, and so connections, of its own.
#[derive(Clone, Copy)]
enum Route {
    Local,
    Outside,
    PublicOnly,
}

#[derive(Debug)]
struct Shared {
    reach: Arc<Reach>,
    /// Built on first use: loading the system's certificates takes a while.
    clients: [OnceLock<Result<Client, NetError>>; 3],
    hosts: Mutex<HashMap<String, Arc<Semaphore>>>,
}

impl HttpClient {
    /// With `offline`, only loopback addresses are reached, redirects included.
    pub fn new(offline: bool) -> Self {
        Self::allowing(offline, Vec::new())
    }

    /// As [`Self::new`], with hosts that a redirect may lead to although they are not public.
    pub fn allowing(offline: bool, allowed: Vec<AllowedHost>) -> Self {
        // An error only means that it is installed already.
        #[allow(
            deprecated,
            reason = "the other provider needs a long C build, and CMake on Windows"
        )]
        rustls::crypto::ring::default_provider().install_default().ok();
        let reach = Arc::new(Reach::new(offline, allowed));
        Self(Arc::new(Shared { reach, clients: Default::default(), hosts: Mutex::default() }), None)
    }

    /// A client for addresses that the operator did not give. Each is judged as a redirect is.
    pub fn confined(&self, confinement: Confinement) -> Self {
        Self(self.0.clone(), Some(Arc::new(confinement)))
    }

    /// Whether the operator named this URL's host.
    pub fn allows(&self, url: &Url) -> bool {
        self.0.reach.allows(url)
    }

    /// Refuses a URL that this client would not go to.
    pub fn check(&self, url: &Url) -> Result<(), NetError> {
        if self.0.reach.offline && !is_loopback(url) {
            return Err(NetError::Offline { host: host_of(url) });
        }
        self.hop_to(url).map(drop)
    }

    fn hop_to(&self, url: &Url) -> Result<Hop, NetError> {
        let Some(confinement) = &self.1 else { return Ok(Hop::Same) };
        self.0
            .reach
            .judge_given(url, confinement)
            .ok_or_else(|| NetError::NotAllowed { host: host_of(url) })
    }

    /// Sends one request, once, and returns whatever status it gets.
    pub async fn send(&self, mut request: Request) -> Result<Response, NetError> {
        let first = request.url().clone();
        let has_body = request.method() != Method::GET;
        let refused =
            |cause: &str| NetError::Redirect { host: host_of(&first), cause: cause.to_owned() };
        let mut hop = Hop::Same;
        for _ in 0..=MAX_REDIRECTS {
            let url = request.url().clone();
            let again = request.try_clone();
            let sent = self.client(&url, hop)?.execute(request).await;
            let response = sent.map_err(|error| NetError::from_reqwest(&host_of(&url), error))?;
            let location =
                response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
            let next = location.and_then(|location| url.join(location.to_str().ok()?).ok());
            let (Some(next), Some(again)) = (next, again) else { return Ok(response) };
            hop = self.0.reach.judge(&first, &next, has_body).map_err(refused)?;
            request = again;
            *request.url_mut() = next;
            if hop != Hop::Same {
                request.headers_mut().remove(AUTHORIZATION);
            }
        }
        Err(refused("kept on redirecting"))
    }

    /// The reqwest client that [`Self::send`] would use, for libraries that build requests.
    pub fn client_for(&self, url: &Url) -> Result<Client, NetError> {
        self.client(url, Hop::Same)
    }

    fn client(&self, url: &Url, hop: Hop) -> Result<Client, NetError> {
        self.check(url)?;
        let route = match hop.max(self.hop_to(url)?) {
            _ if is_loopback(url) => Route::Local,
            Hop::Stranger => Route::PublicOnly,
            Hop::Same | Hop::Allowed => Route::Outside,
        };
        self.0.clients[route as usize].get_or_init(|| self.build_client(route)).clone()
    }

    /// Gets a URL within the per-host limit, retrying what may pass.
    pub async fn get(&self, url: &Url) -> Result<Fetched, NetError> {
        self.get_explained(url).await.map_err(|refused| refused.error)
    }

    /// As [`Self::get`], but keeps the body of an error.
    pub async fn get_explained(&self, url: &Url) -> Result<Fetched, Refused> {
        self.get_with_retries(url, None).await
    }

    /// Gets part of a file, and the length of the whole.
    pub async fn get_range(&self, url: &Url, range: Range<u64>) -> Result<(Bytes, u64), NetError> {
        let header = HeaderValue::try_from(format!("bytes={}-{}", range.start, range.end - 1)).ok();
        let Fetched { body, headers } =
            self.get_with_retries(url, header).await.map_err(|refused| refused.error)?;
        let content_range = headers.get(CONTENT_RANGE).and_then(|value| value.to_str().ok());
        let total = content_range.and_then(|text| text.rsplit('/').next()?.parse().ok());
        Ok((body, total.ok_or_else(|| NetError::NoRanges { host: host_of(url) })?))
    }

    /// Starts a GET whose body is too large to hold, and has no time limit.
    pub async fn download(&self, url: &Url) -> Result<Response, NetError> {
        self.download_from(url, 0).await
    }

    /// As [`Self::download`], from this byte on. Unless the status is 206, the body is all of it.
    pub async fn download_from(&self, url: &Url, start: u64) -> Result<Response, NetError> {
        let mut request = Request::new(Method::GET, url.clone());
        let range = HeaderValue::try_from(format!("bytes={start}-")).ok().filter(|_| start > 0);
        request.headers_mut().extend(range.map(|range| (RANGE, range)));
        let response = self.send(request).await?;
        match response.status() {
            status if status.is_success() => Ok(response),
            status => Err(NetError::Status { host: host_of(url), status }),
        }
    }

    /// Posts a form that changes nothing, retrying what may pass, and reads the answer.
    pub async fn post_form(&self, url: &Url, fields: &[(&str, &str)]) -> Result<Bytes, NetError> {
        let form =
            url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        let mut tries = 0;
        loop {
            tries += 1;
            let mut request = Request::new(Method::POST, url.clone());
            let kind = HeaderValue::from_static("application/x-www-form-urlencoded");
            request.headers_mut().insert(CONTENT_TYPE, kind);
            *request.body_mut() = Some(form.clone().into());
            let response = self.send(request).await?;
            if response.status().is_success() {
                return Self::body(response).await;
            }
            let error = NetError::Status { host: host_of(url), status: response.status() };
            match backoff(tries, Some(response.headers())).filter(|_| error.is_transient()) {
                Some(wait) => tokio::time::sleep(wait.max(SHORTEST_FORM_WAIT)).await,
                None => return Err(error),
            }
        }
    }

    /// Reads a whole body, refusing one that is too large to be meant for us.
    pub async fn body(mut response: Response) -> Result<Bytes, NetError> {
        let host = host_of(response.url());
        let mut body = BytesMut::new();
        let broken = |error| NetError::from_reqwest(&host, error);
        while let Some(chunk) = response.chunk().await.map_err(broken)? {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_BODY_BYTES {
                return Err(NetError::TooLarge { host, limit: MAX_BODY_BYTES });
            }
        }
        Ok(body.freeze())
    }

    async fn get_with_retries(
        &self,
        url: &Url,
        range: Option<HeaderValue>,
    ) -> Result<Fetched, Refused> {
        let slots = self.slots(url);
        let _slot = slots.acquire().await;
        let mut tries = 0;
        loop {
            tries += 1;
            let mut answer = Fetched { body: Bytes::new(), headers: HeaderMap::new() };
            let Err(error) = self.get_once(url, range.clone(), &mut answer).await else {
                return Ok(answer);
            };
            match backoff(tries, Some(&answer.headers)).filter(|_| error.is_transient()) {
                Some(wait) => tokio::time::sleep(wait).await,
                None => return Err(Refused { error, body: answer.body }),
            }
        }
    }

    async fn get_once(
        &self,
        url: &Url,
        range: Option<HeaderValue>,
        answer: &mut Fetched,
    ) -> Result<(), NetError> {
        let mut request = Request::new(Method::GET, url.clone());
        *request.timeout_mut() = Some(GET_TIMEOUT);
        let wants_part = range.is_some();
        request.headers_mut().extend(range.map(|range| (RANGE, range)));
        let response = self.send(request).await?;
        answer.headers.clone_from(response.headers());
        match response.status() {
            StatusCode::OK if wants_part => Err(NetError::NoRanges { host: host_of(url) }),
            status if status.is_success() => {
                Self::body(response).await.map(|body| answer.body = body)
            }
            status => {
                answer.body = Self::body(response).await.unwrap_or_default();
                Err(NetError::Status { host: host_of(url), status })
            }
        }
    }

    fn slots(&self, url: &Url) -> Arc<Semaphore> {
        let mut hosts = self.0.hosts.lock();
        hosts.entry(host_of(url)).or_insert_with(|| Arc::new(Semaphore::new(GETS_PER_HOST))).clone()
    }

    fn build_client(&self, route: Route) -> Result<Client, NetError> {
        let builder = || {
            let builder = Client::builder().user_agent(USER_AGENT).connect_timeout(CONNECT_TIMEOUT);
            let builder = builder.redirect(redirect::Policy::none());
            match route {
                // A proxy from the environment would carry loopback traffic off this machine.
                Route::Local => builder.no_proxy(),
                Route::Outside => builder,
                Route::PublicOnly => builder.dns_resolver(self.0.reach.clone()),
            }
        };
        // A machine with no certificate store can still talk plain HTTP.
        let built = builder().build().or_else(|_| builder().tls_certs_only([]).build());
        built.map_err(|error| NetError::Setup(root_cause(&error)))
    }
}

fn host_of(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    url.port().map_or_else(|| host.to_owned(), |port| format!("{host}:{port}"))
}

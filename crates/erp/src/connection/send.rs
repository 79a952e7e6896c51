//! Sends a call: within the limits, signed in, and again only where that is safe.

use std::time::Duration;

use countersign_outbound::retry::after;
use futures::future::Either;
use jiff::Timestamp;
use reqwest::header::{
    ACCEPT, ACCEPT_LANGUAGE, AUTHORIZATION, CONTENT_LENGTH, HeaderValue, LOCATION, RETRY_AFTER,
};
use reqwest::{Method, Response};
use url::Url;

use super::call::{Call, Target};
use super::{Connection, client, deadline, retry};
use crate::error::root_cause;
use crate::{Cause, Refusal};

const MOST_REDIRECTS: u32 = 5;

/// What an attempt leaves for the next one.
#[derive(Default)]
struct Traces {
    authorization: Option<HeaderValue>,
    location: Option<String>,
    retry_after: Option<Duration>,
}

impl Connection {
    /// The body of a 2xx reply, as text.
    pub async fn text(&self, user: &str, call: &Call) -> Result<String, Cause> {
        String::from_utf8(self.send(user, call).await?).map_err(Cause::unreadable)
    }

    /// The body of a 2xx reply.
    pub async fn send(&self, user: &str, call: &Call) -> Result<Vec<u8>, Cause> {
        let mut target = &call.target;
        let mut redirected;
        let mut rejected = None;
        let mut redirects = 0;
        let mut retries = 0;
        loop {
            let mut traces = Traces::default();
            let attempt = self.attempt(user, call, target, rejected.as_ref(), &mut traces);
            let error = match attempt.await {
                Ok(body) => return Ok(body),
                Err(error) => error,
            };
            match (error.refusal().map(|refusal| refusal.status), traces.location) {
                (Some(401), _) if self.uses_tokens() && rejected.is_none() => {
                    rejected = traces.authorization;
                }
                (Some(301..=303 | 307 | 308), Some(location))
                    if call.repeatable && redirects < MOST_REDIRECTS =>
                {
                    let next = self.url(target)?.join(&location).map_err(Cause::unreadable)?;
                    redirected = Target::Link(next.into());
                    (target, redirects) = (&redirected, redirects + 1);
                }
                _ => {
                    let pause = retry::pause(&error, call.repeatable, traces.retry_after, retries);
                    tokio::time::sleep(pause.ok_or(error)?).await;
                    retries += 1;
                }
            }
        }
    }

    async fn attempt(
        &self,
        user: &str,
        call: &Call,
        target: &Target,
        rejected: Option<&HeaderValue>,
        traces: &mut Traces,
    ) -> Result<Vec<u8>, Cause> {
        let root = self.root()?;
        let http = self.http.get_or_init(|| client(root)).clone().map_err(Cause::Setup)?;
        let mut request =
            http.request(call.method.clone(), self.url(target)?).header(ACCEPT, call.accept);
        for (name, value) in &call.headers {
            request = request.header(*name, value);
        }
        if let Some(language) = &self.settings.language {
            request = request.header(ACCEPT_LANGUAGE, language);
        }
        match &call.body {
            Some(body) => request = request.body(body.clone()),
            // Microsoft's web servers answer 411 to a POST that states no length.
            None if call.method == Method::POST => request = request.header(CONTENT_LENGTH, 0),
            None => {}
        }
        let _turn = match &self.throttle {
            Some(throttle) => Either::Left(throttle.turn(self.identity(user)).await),
            None => Either::Right(self.sockets.acquire().await),
        };
        // After the wait, so that the token cannot expire during it.
        traces.authorization = self.authorization(user, rejected).await?;
        if let Some(authorization) = &traces.authorization {
            request = request.header(AUTHORIZATION, authorization);
        }
        if !call.repeatable {
            deadline::check()?;
        }
        let response = request.send().await.map_err(|error| self.broken(error))?;
        let status = response.status();
        if status.is_success() {
            return self.body(response, call.most_mebibytes).await;
        }
        let header = |name| response.headers().get(name)?.to_str().ok();
        traces.location = header(LOCATION).map(str::to_owned);
        traces.retry_after = header(RETRY_AFTER).and_then(|it| after(it, Timestamp::now()));
        let body = self.body(response, 1).await.unwrap_or_default();
        Err(Refusal::parse(status.as_u16(), &String::from_utf8_lossy(&body)).into())
    }

    async fn body(&self, mut response: Response, mebibytes: usize) -> Result<Vec<u8>, Cause> {
        let within = |length: usize| {
            if length <= mebibytes << 20 { Ok(length) } else { Err(Cause::TooLarge(mebibytes)) }
        };
        let stated = response.content_length().unwrap_or(0).try_into().unwrap_or(usize::MAX);
        let mut body = Vec::with_capacity(within(stated)?);
        while let Some(chunk) = response.chunk().await.map_err(|error| self.broken(error))? {
            within(body.len() + chunk.len())?;
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }

    /// Every request's URL is made here, so that the sign-in never leaves the root's origin.
    fn url(&self, target: &Target) -> Result<Url, Cause> {
        let root = self.root()?;
        let link = match target {
            Target::Link(link) => root.join(link).map_err(Cause::unreadable)?,
            Target::Path(path) => {
                let base = root[..url::Position::AfterPath].trim_end_matches('/');
                let mut url = format!("{base}/{path}");
                // A server with several tenants is told which by `?tenant=` on the root.
                if let Some(query) = root.query() {
                    url.extend([if path.contains('?') { "&" } else { "?" }, query]);
                }
                return Url::parse(&url).map_err(|error| Cause::Setup(error.to_string()));
            }
        };
        if link.origin() != root.origin() {
            return Err(Cause::LinkElsewhere(link.origin().ascii_serialization()));
        }
        Ok(link)
    }

    fn broken(&self, error: reqwest::Error) -> Cause {
        let server = self.root.iter().map(|root| root.origin().ascii_serialization()).collect();
        if error.is_builder() {
            Cause::Setup(format!("a header is not valid ({})", root_cause(error)))
        } else if error.is_connect() {
            Cause::Unreachable { server, cause: root_cause(error) }
        } else {
            Cause::Lost { server, cause: root_cause(error) }
        }
    }
}

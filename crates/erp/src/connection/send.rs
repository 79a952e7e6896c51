//! Sends a call: within the limits, signed in, and again only where that is safe.

use std::time::Duration;

use countersign_outbound::retry::after;
use jiff::Timestamp;
use reqwest::header::{
    ACCEPT, ACCEPT_LANGUAGE, AUTHORIZATION, CONTENT_LENGTH, HeaderValue, LOCATION, RETRY_AFTER,
};
use reqwest::{Method, RequestBuilder, Response};
use url::Url;

use super::call::{Call, JSON, Target, XML};
use super::retry::Retries;
use super::whole::{self, Flaw};
use super::{Connection, deadline, inquiry};
use crate::error::root_cause;
use crate::{Cause, Refusal, task};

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
        let mut retries = Retries::default();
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
                    let pause = retries.pause(call, &error, traces.retry_after);
                    tokio::time::sleep(pause.ok_or(error)?).await;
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
        let request = self.request(call, target)?;
        let ready = async {
            let turn = self.throttle.turn(self.identity(user), user, call.class).await;
            // After the wait, so that the token cannot expire during it.
            Ok::<_, Cause>((turn, self.authorization(user, rejected).await?))
        };
        if call.repeatable {
            let read = async {
                let (_turn, authorization) = ready.await?;
                self.exchange(call, request, authorization, traces).await
            };
            let body = self.while_answering(Box::pin(read)).await?;
            return self.require_whole(call, body).await;
        }
        let (_turn, authorization) = self.while_answering(Box::pin(ready)).await?;
        self.require_answering().await?;
        deadline::check()?;
        // However quiet the server goes now, only its reply can say what became of the write.
        Box::pin(self.exchange(call, request, authorization, traces)).await
    }

    fn request(&self, call: &Call, target: &Target) -> Result<RequestBuilder, Cause> {
        let mut request = self
            .http()?
            .request(call.method.clone(), self.url(target)?)
            .header(ACCEPT, call.accept);
        for (name, value) in &call.headers {
            request = request.header(*name, value);
        }
        if let Some(language) = call.language.or(self.settings.language.as_deref()) {
            request = request.header(ACCEPT_LANGUAGE, language);
        }
        match &call.body {
            Some(body) => request = request.body(body.clone()),
            // Microsoft's web servers answer 411 to a POST that states no length.
            None if call.method == Method::POST => request = request.header(CONTENT_LENGTH, 0),
            None => {}
        }
        Ok(request)
    }

    async fn exchange(
        &self,
        call: &Call,
        mut request: RequestBuilder,
        authorization: Option<HeaderValue>,
        traces: &mut Traces,
    ) -> Result<Vec<u8>, Cause> {
        if let Some(authorization) = &authorization {
            request = request.header(AUTHORIZATION, authorization);
        }
        traces.authorization = authorization;
        let response = request.send().await.map_err(|error| self.broken(error))?;
        self.hearing.note();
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
            self.hearing.note();
            if response.status().is_success() {
                inquiry::note_progress();
            }
            within(body.len() + chunk.len())?;
            body.extend_from_slice(&chunk);
        }
        Ok(body)
    }

    async fn require_whole(&self, call: &Call, body: Vec<u8>) -> Result<Vec<u8>, Cause> {
        let (checked, body) = match call.accept {
            JSON if !whole::is_plainly_whole(&body) => {
                task::weighing(body.len(), move || (whole::check_json(&body), body)).await?
            }
            XML => (whole::check_metadata(&body), body),
            _ => return Ok(body),
        };
        checked.map(|()| body).map_err(|flaw| match flaw {
            Flaw::Cut => Cause::Lost { server: self.server(), cause: "it was cut short".into() },
            Flaw::NotData => Cause::NotData { server: self.server() },
            Flaw::BrokeOff(refusal) => refusal.into(),
        })
    }

    /// Every request's URL is made here, so that the sign-in never leaves the root's origin.
    pub(super) fn url(&self, target: &Target) -> Result<Url, Cause> {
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
        let server = self.server();
        if error.is_builder() {
            Cause::Setup(format!("a header is not valid ({})", root_cause(error)))
        } else if error.is_connect() {
            Cause::Unreachable { server, cause: root_cause(error) }
        } else {
            Cause::Lost { server, cause: root_cause(error) }
        }
    }
}

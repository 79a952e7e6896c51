//! One HTTP client for every codec: it sends, reads the stream to its end, and retries.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;
use std::{io, mem};

use bytes::Bytes;
use countersign_config::{Price, Provider, ProviderKind, Vision};
use countersign_journal::{Turn, Usage};
use futures::future::BoxFuture;
use futures::{Stream, StreamExt, TryStreamExt, stream};
use indexmap::IndexMap;
use jiff::Timestamp;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use reqwest::{Body, RequestBuilder, Response};
use secrecy::{ExposeSecret, SecretString};
use sse_stream::SseStream;

use crate::codec::{Anthropic, Chat, Codec, Decoder, Dialect, Gemini, Responses};
use crate::endpoint::{Endpoint, secret_name};
use crate::fault::{Fault, Kind};
use crate::replay::{Item, replay};
use crate::reply::Reply;
use crate::{Model, ModelError, Request, retry};

/// Long, because reasoning models and models on a CPU are silent before their first token.
const IDLE_TIMEOUT: Duration = Duration::from_secs(300);
/// Above the framed size of the longest reply that models give; it stops a server that never ends.
const LARGEST_REPLY_MEBIBYTES: usize = 64;
const GIVE_A_ROLE: &str = "give the app the role Cognitive Services OpenAI User on the resource";

/// The model behind a configured provider. Reads its key from the environment, and sends nothing.
pub fn connect(name: &str, provider: &Provider) -> Result<Arc<dyn Model>, ModelError> {
    let secret = secret_name(provider).and_then(|variable| std::env::var(variable).ok());
    connect_with(name, provider, secret.map(Into::into))
}

/// As [`connect`], given the value of the provider's [`secret_name`].
pub fn connect_with(
    name: &str,
    provider: &Provider,
    secret: Option<SecretString>,
) -> Result<Arc<dyn Model>, ModelError> {
    let endpoint = || Endpoint::new(name, provider, secret.clone(), IDLE_TIMEOUT);
    let reasoning_effort = provider.reasoning_effort.clone();
    let chat = |dialect| {
        Ok(Client::shared(
            Chat { dialect, reasoning_effort: reasoning_effort.clone() },
            endpoint()?,
            provider,
        ))
    };
    match provider.kind {
        ProviderKind::OpenaiCompatible => chat(Dialect::Compatible),
        ProviderKind::Ollama => chat(Dialect::Ollama),
        ProviderKind::AzureOpenai => chat(Dialect::Azure { version: provider.api_version.clone() }),
        ProviderKind::Openai => {
            Ok(Client::shared(Responses { reasoning_effort }, endpoint()?, provider))
        }
        ProviderKind::Anthropic => Ok(Client::shared(Anthropic, endpoint()?, provider)),
        ProviderKind::Gemini => Ok(Client::shared(Gemini, endpoint()?, provider)),
        ProviderKind::Scripted => Err(ModelError::Configuration {
            provider: name.to_owned(),
            problem: "a scripted model is made from its scenarios, by `Scripted::new`".to_owned(),
        }),
    }
}

struct Client<C> {
    codec: C,
    endpoint: Endpoint,
    prices: IndexMap<String, Price>,
    vision: Vision,
}

impl<C: Codec> Model for Client<C> {
    fn reply<'a>(
        &'a self,
        request: Request<'a>,
        on_text: &'a mut (dyn FnMut(&str) + Send),
    ) -> BoxFuture<'a, Result<Turn, ModelError>> {
        Box::pin(async move {
            let mut retries = 0;
            loop {
                let (body, shows_pictures) = self.encode(&request)?;
                let mut reply = Reply::new(on_text);
                let mut headers = HeaderMap::new();
                let outcome = self.attempt(request.model, body, &mut reply, &mut headers).await;
                let usage = reply.tokens.priced(self.prices.get(request.model));
                let Err(fault) = outcome else {
                    let turn = reply.into_turn(C::NAME, request.model, usage);
                    return turn.map_err(|error| self.endpoint.explain(error.into(), usage));
                };
                let fault = if shows_pictures { fault.blaming_pictures() } else { fault };
                match retry::pause(&fault, &headers, retries, Timestamp::now()) {
                    // Text that a person has seen cannot be taken back.
                    Some(pause) if reply.text().is_empty() => tokio::time::sleep(pause).await,
                    _ => return Err(self.endpoint.explain(fault, usage)),
                }
                retries += 1;
            }
        })
    }
}

impl<C: Codec> Client<C> {
    fn shared(codec: C, endpoint: Endpoint, provider: &Provider) -> Arc<dyn Model> {
        Arc::new(Self {
            codec,
            endpoint,
            prices: provider.prices.clone(),
            vision: provider.vision(),
        })
    }

    /// The body, and whether it holds a picture. It can be sent only once, and so is freed while
    /// the model thinks.
    fn encode(&self, request: &Request) -> Result<(Body, bool), ModelError> {
        let encoded = replay(request, C::NAME, self.vision).and_then(|items| {
            let shows =
                items.iter().any(|it| matches!(it, Item::User(_, shown) if !shown.is_empty()));
            Ok((Body::wrap(self.codec.encode(request, &items)?), shows))
        });
        encoded.map_err(|error| {
            self.endpoint.explain(Fault::caused_by(Kind::Rejected, &error), Usage::default())
        })
    }

    /// Leaves the response's `headers` for the decision to retry.
    async fn attempt(
        &self,
        model: &str,
        body: Body,
        reply: &mut Reply<'_>,
        headers: &mut HeaderMap,
    ) -> Result<(), Fault> {
        let request =
            self.endpoint.http.post(self.codec.url(&self.endpoint.base, model)).body(body);
        let Some(entra) = &self.endpoint.entra else {
            return Self::exchange(request, reply, headers).await;
        };
        let token = entra.token().await?;
        let token = token.expose_secret();
        let Err(mut fault) = Self::exchange(request.bearer_auth(token), reply, headers).await
        else {
            return Ok(());
        };
        fault.detail = fault.detail.replace(token, "[token]");
        if fault.kind == Kind::Authentication {
            fault.kind = Kind::Setup(GIVE_A_ROLE);
            entra.forget().await;
        }
        Err(fault)
    }

    async fn exchange(
        request: RequestBuilder,
        reply: &mut Reply<'_>,
        headers: &mut HeaderMap,
    ) -> Result<(), Fault> {
        let sent = request.send().await;
        let mut response =
            sent.map_err(|error| Fault::caused_by(Kind::Unreachable, &error.without_url()))?;
        *headers = mem::take(response.headers_mut());
        let status = response.status();
        if !status.is_success() {
            return Err(Fault::refused(status, &read_whole(response).await.unwrap_or_default()));
        }
        let mut decoder = C::Decoder::default();
        // Some servers answer at once although they were asked to stream.
        if headers.get(CONTENT_TYPE).is_some_and(|t| t.as_bytes().starts_with(b"application/json"))
        {
            decoder.whole(&String::from_utf8_lossy(&read_whole(response).await?), reply)?;
        } else {
            read_events(response, |data| decoder.event(data, reply)).await?;
        }
        decoder.end(reply)
    }
}

/// Reads past the last event to the end of the body: an error may still follow, and only a
/// drained connection is used again.
async fn read_events(
    response: Response,
    mut on_data: impl FnMut(&str) -> Result<(), Fault>,
) -> Result<(), Fault> {
    // Some servers leave out the blank line that would deliver their last event.
    let closed = chunks(response).chain(stream::iter([Ok(Bytes::from_static(b"\n\n"))]));
    let mut events = pin!(SseStream::from_bytes_stream(closed));
    while let Some(event) = events.next().await {
        let event = event.map_err(|error| match error {
            sse_stream::Error::Body(cause) => Fault::caused_by(Kind::Broken, &*cause),
            other => Fault::new(Kind::Broken, format!("it is not an event stream: {other}")),
        })?;
        if let Some(data) = event.data.filter(|data| !data.is_empty()) {
            on_data(&data)?;
        }
    }
    Ok(())
}

async fn read_whole(response: Response) -> Result<Vec<u8>, Fault> {
    let body = chunks(response).map_ok(Vec::from).try_concat().await;
    body.map_err(|error| Fault::caused_by(Kind::Broken, &error))
}

fn chunks(response: Response) -> impl Stream<Item = io::Result<Bytes>> {
    let mut size = 0;
    response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(|error| io::Error::other(error.without_url()))?;
        size += chunk.len();
        if size > LARGEST_REPLY_MEBIBYTES << 20 {
            return Err(io::Error::other(format!("it is over {LARGEST_REPLY_MEBIBYTES} MiB")));
        }
        Ok(chunk)
    })
}

#[cfg(test)]
mod tests {
    use countersign_journal::Prefix;
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::*;

    #[tokio::test]
    async fn a_server_that_falls_silent_is_given_up() {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut provider = Provider::new(ProviderKind::OpenaiCompatible);
        provider.endpoint = Some(format!("http://{}", listener.local_addr().unwrap()));
        let endpoint = Endpoint::new("main", &provider, None, Duration::from_millis(200)).unwrap();
        let client =
            Client { codec: Gemini, endpoint, prices: IndexMap::new(), vision: Vision::None };
        let prefix = Prefix { system: String::new(), verbs: Vec::new() };
        let request =
            Request { model: "m", prefix: &prefix, history: &[], settings: <_>::default() };
        let server = async {
            let (mut socket, _) = listener.accept().await.unwrap();
            socket.read_u8().await.unwrap();
            socket.write_all(b"HTTP/1.1 200 OK\r\nx-should-retry: false\r\n\r\n").await.unwrap();
            socket
        };
        let mut ignore = |_: &str| {};
        let (error, _open) = tokio::join!(client.reply(request, &mut ignore), server);
        let error = error.unwrap_err().to_string();
        assert!(error.contains("timed out"), "{error}");
    }
}

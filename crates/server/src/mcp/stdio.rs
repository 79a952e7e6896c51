//! The server on standard input and output, a message to a line.

use std::future::ready;
use std::io;

use countersign_runtime::McpClient;
use futures::StreamExt;
use futures::channel::mpsc;
use rmcp::model::{ClientJsonRpcMessage, GetExtensions, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::JsonRpcMessageCodec;
use rmcp::{ErrorData, ServiceExt};
use serde_json::Value;
use tokio_util::bytes::BytesMut;
use tokio_util::codec::{Decoder, FramedRead, FramedWrite, LinesCodec, LinesCodecError};

use super::{MOST_MESSAGE_BYTES, Server, Written};
use crate::PublicUrl;

/// Serves until the input ends. Approval cards are linked to under `url`.
pub async fn serve_stdio(client: McpClient, url: &PublicUrl) -> io::Result<()> {
    let (replies, queue) = mpsc::unbounded();
    let output =
        FramedWrite::new(tokio::io::stdout(), JsonRpcMessageCodec::<ServerJsonRpcMessage>::new());
    let writing = queue.map(Ok).forward(output);

    let refusals = replies.clone();
    let lines = Lines(LinesCodec::new_with_max_length(MOST_MESSAGE_BYTES));
    let input = FramedRead::new(tokio::io::stdin(), lines).filter_map(move |line| {
        let refuse = |refusal: Box<_>| drop(refusals.unbounded_send(*refusal));
        ready(line.ok().and_then(|line| read(line).map_err(refuse).ok()))
    });
    let serving = async {
        match (Server { client, origin: url.to_string() }).serve((replies, input)).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error.to_string())),
        }
    };
    let (served, written) = tokio::join!(serving, writing);
    served.and(written.map_err(Into::into))
}

type Line = Result<String, LinesCodecError>;

/// Gives a line that is too long or is not text as an item, since an error would end the input.
struct Lines(LinesCodec);

impl Decoder for Lines {
    type Item = Line;
    type Error = io::Error;

    fn decode(&mut self, bytes: &mut BytesMut) -> io::Result<Option<Line>> {
        Ok(self.0.decode(bytes).transpose())
    }

    fn decode_eof(&mut self, bytes: &mut BytesMut) -> io::Result<Option<Line>> {
        Ok(self.0.decode_eof(bytes).transpose())
    }
}

/// The message, or else the reply that refuses it, without which a client would wait on.
fn read(line: Line) -> Result<ClientJsonRpcMessage, Box<ServerJsonRpcMessage>> {
    let refuse = |error, id| Box::new(ServerJsonRpcMessage::error(error, id));
    let line = line.map_err(|_| {
        let rule =
            format!("A message is a line of UTF-8, of up to {} MiB.", MOST_MESSAGE_BYTES >> 20);
        refuse(ErrorData::invalid_request(rule, None), None)
    })?;
    let mut message = serde_json::from_str(&line).map_err(|cause| {
        match serde_json::from_str::<Value>(&line) {
            Ok(json) => {
                let id = serde_json::from_value(json["id"].clone()).ok();
                refuse(ErrorData::invalid_request(cause.to_string(), None), id)
            }
            Err(cause) => refuse(ErrorData::parse_error(cause.to_string(), None), None),
        }
    })?;
    if let ClientJsonRpcMessage::Request(message) = &mut message
        && let Some(written) = Written::in_message(line.as_bytes())
    {
        message.request.extensions_mut().insert(written);
    }
    Ok(message)
}

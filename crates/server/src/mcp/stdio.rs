//! The server on standard input and output, a message to a line.

use std::future::ready;
use std::io;

use countersign_runtime::Client;
use futures::StreamExt;
use rmcp::ServiceExt;
use rmcp::model::{ClientJsonRpcMessage, GetExtensions, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::JsonRpcMessageCodec;
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec, LinesCodecError};

use super::{MOST_MESSAGE_BYTES, Server, Written};
use crate::PublicUrl;

/// Serves until the input ends. Approval cards are linked to under `url`.
pub async fn serve_stdio(client: Client, url: &PublicUrl) -> io::Result<()> {
    let lines = LinesCodec::new_with_max_length(MOST_MESSAGE_BYTES);
    let input = FramedRead::new(tokio::io::stdin(), lines).filter_map(|line| {
        ready(read(line).inspect_err(|cause| tracing::error!(%cause, "no MCP message")).ok())
    });
    let output =
        FramedWrite::new(tokio::io::stdout(), JsonRpcMessageCodec::<ServerJsonRpcMessage>::new());
    match (Server { client, origin: url.to_string() }).serve((output, input)).await {
        Ok(running) => Ok(running.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(io::Error::other(error.to_string())),
    }
}

fn read(line: Result<String, LinesCodecError>) -> io::Result<ClientJsonRpcMessage> {
    let line = line.map_err(io::Error::other)?;
    let mut message = serde_json::from_str(&line)?;
    if let ClientJsonRpcMessage::Request(message) = &mut message
        && let Some(written) = Written::in_message(line.as_bytes())
    {
        message.request.extensions_mut().insert(written);
    }
    Ok(message)
}

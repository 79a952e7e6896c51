//! The body of an upload, which is received only once there is memory for it.

use std::time::Duration;

use axum::body::{Bytes, HttpBody};
use axum::extract::{FromRequest, Request};
use axum::response::{IntoResponse, Response};
use countersign_documents::ReadOptions;
use countersign_runtime::{Error, Portal, Share, Uploaded, Work};
use tokio::time::timeout;

use crate::problem::Problem;

/// A sender who stalls must not keep the memory from everyone else.
const MOST_MINUTES: u64 = 5;

pub(crate) struct Upload {
    bytes: Bytes,
    room: Share,
}

impl FromRequest<Portal> for Upload {
    type Rejection = Response;

    async fn from_request(request: Request, portal: &Portal) -> Result<Self, Response> {
        let length = request.body().size_hint().upper().and_then(|it| it.try_into().ok());
        let room = portal.room_for_upload(length.unwrap_or(usize::MAX)).await;
        let room = room.map_err(|error| Problem::from(error).into_response())?;
        let patience = Duration::from_secs(MOST_MINUTES * 60);
        let received = timeout(patience, Bytes::from_request(request, portal)).await;
        let received = received.map_err(|_| {
            let cause = format!("The file did not arrive within {MOST_MINUTES} minutes.");
            Problem::bad_request(cause).into_response()
        })?;
        Ok(Self { bytes: received.map_err(IntoResponse::into_response)?, room })
    }
}

impl Upload {
    pub async fn hand_in(
        self,
        work: &Work,
        name: &str,
        options: ReadOptions,
    ) -> Result<Uploaded, Error> {
        let uploaded = work.upload(name, self.bytes.into(), options).await;
        drop(self.room);
        uploaded
    }
}

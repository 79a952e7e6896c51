//! A model that speaks Chat Completions, does the job that it is given, and is sometimes cut off.

use std::io;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use axum::body::Body;
use axum::{Json, Router};
use fastrand::Rng;
use futures::{StreamExt, stream};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::job::{Jobs, Way};

const ONE_CUT_IN: u8 = 15;

/// Gives its address.
pub async fn serve(jobs: Arc<Jobs>, random: Rng) -> io::Result<String> {
    let random = Arc::new(Mutex::new(random));
    let answer = move |Json(request): Json<Value>| {
        jobs.step();
        let mut random = random.lock().unwrap_or_else(PoisonError::into_inner);
        let mut events: Vec<_> = events(&jobs, &request).into_iter().map(Ok).collect();
        if random.u8(..ONE_CUT_IN) == 0 {
            events.truncate(random.usize(..3));
            events.push(Err(io::Error::other("cut")));
        }
        let pause = Duration::from_millis(random.u64(..15));
        let events = stream::iter(events).then(move |event| async move {
            tokio::time::sleep(pause).await;
            event
        });
        std::future::ready(([("content-type", "text/event-stream")], Body::from_stream(events)))
    };
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/v1", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
    Ok(url)
}

fn events(jobs: &Jobs, request: &Value) -> Vec<String> {
    let has_called =
        request["messages"].as_array().into_iter().flatten().any(|it| it["role"] == "tool");
    let job = jobs.named_in(&request["messages"].to_string()).filter(|_| !has_called);
    let may_delegate = request["tools"].to_string().contains(r#""name":"delegate""#);
    let call = job.map(|job| match job.way {
        Way::SubAgent if may_delegate => {
            ("delegate", json!({"tool": "helper", "task": job.message()}))
        }
        _ => job.call(),
    });
    let (last, reason) = match call {
        Some((name, arguments)) => {
            let function = json!({"name": name, "arguments": arguments.to_string()});
            let call = json!({"index": 0, "id": "call", "type": "function", "function": function});
            (json!({"tool_calls": [call]}), "tool_calls")
        }
        None => (json!({"content": " That is done."}), "stop"),
    };
    let choices = [
        json!({"index": 0, "delta": {"role": "assistant", "content": "Very well."}}),
        json!({"index": 0, "delta": last}),
        json!({"index": 0, "delta": {}, "finish_reason": reason}),
    ];
    let data = choices.iter().map(|choice| json!({"choices": [choice]}).to_string());
    data.chain(["[DONE]".to_owned()]).map(|data| format!("data: {data}\n\n")).collect()
}

//! A caller of the sandbox over real HTTP.

use countersign_sandbox::{Options, Sandbox, Server};
use jiff::civil::Date;
use jiff::tz::Offset;
use jiff::{Timestamp, ToSpan};
use reqwest::{Method, RequestBuilder};
use rust_decimal::Decimal;
use serde_json::Value;

pub struct Client {
    pub sandbox: Sandbox,
    pub server: Server,
    pub http: reqwest::Client,
    pub company: String,
}

pub struct Answer {
    pub status: u16,
    pub body: Value,
}

impl Answer {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, text) = (response.status().as_u16(), response.text().await.unwrap());
        Self { status, body: serde_json::from_str(&text).unwrap_or(Value::String(text)) }
    }

    #[track_caller]
    pub fn ok(self) -> Value {
        assert!(self.status < 300, "{}: {}", self.status, self.body);
        self.body
    }

    /// The status and Business Central's code.
    pub fn refusal(&self) -> (u16, &str) {
        (self.status, self.body["error"]["code"].as_str().unwrap_or_default())
    }

    pub fn message(&self) -> &str {
        let message = self.body["error"]["message"].as_str().unwrap_or_default();
        message.split("  CorrelationId:  ").next().unwrap()
    }
}

impl Client {
    pub async fn new() -> Self {
        Self::with(Options::default()).await
    }

    pub async fn with(options: Options) -> Self {
        let (quirks, sign_in) = (options.quirks.clone(), options.sign_in.clone());
        let sandbox = Sandbox::open(Options { quirks: Vec::new(), ..options }).unwrap();
        let server = sandbox.serve(([127, 0, 0, 1], 0).into()).await.unwrap();
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let mut request = http.get(format!("{}/api/v2.0/companies", server.url()));
        if let Some(credentials) = sign_in {
            request = request.basic_auth(credentials.id, Some(credentials.secret));
        }
        let company = text(&Answer::to(request).await.ok()["value"][0]["id"]).to_owned();
        sandbox.set_quirks(&quirks);
        Self { sandbox, server, http, company }
    }

    /// A path that starts with `/` is below the root; any other is in the first company.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let url = match path {
            _ if path.starts_with("http") => path.to_owned(),
            _ if path.starts_with('/') => format!("{}{path}", self.server.url()),
            _ => format!("{}/api/v2.0/companies({})/{path}", self.server.url(), self.company),
        };
        self.http.request(method, url)
    }

    /// A path in the company, on the route of the finance reports.
    pub fn finance(&self, path: &str) -> String {
        format!("/api/microsoft/reportsFinance/beta/companies({})/{path}", self.company)
    }

    pub fn analytics(&self, path: &str) -> String {
        format!("/api/microsoft/analytics/v1.0/companies({})/{path}", self.company)
    }

    pub async fn companies(&self) -> Vec<String> {
        self.column("/api/v2.0/companies", "id").await
    }

    pub async fn get(&self, path: &str) -> Answer {
        Answer::to(self.request(Method::GET, path)).await
    }

    /// Every row, following next links.
    pub async fn rows(&self, path: &str) -> Vec<Value> {
        let (mut rows, mut next) = (Vec::new(), Some(path.to_owned()));
        while let Some(path) = next {
            let page = self.get(&path).await.ok();
            rows.extend(page["value"].as_array().unwrap().iter().cloned());
            next = page["@odata.nextLink"].as_str().map(String::from);
        }
        rows
    }

    pub async fn column(&self, path: &str, field: &str) -> Vec<String> {
        self.rows(path).await.iter().map(|row| text(&row[field]).to_owned()).collect()
    }

    pub async fn one(&self, set: &str, filter: &str) -> Value {
        let rows = self.rows(&format!("{set}?$filter={filter}")).await;
        <[Value; 1]>::try_from(rows).map(|[row]| row).unwrap()
    }

    /// The path of the record with this number or code.
    pub async fn path(&self, set: &str, key: &str) -> String {
        let field = if set.ends_with("ournals") { "code" } else { "number" };
        path(set, &self.one(set, &format!("{field} eq '{key}'")).await)
    }

    pub async fn post(&self, path: &str, body: Value) -> Answer {
        Answer::to(self.request(Method::POST, path).json(&body)).await
    }

    pub async fn act(&self, path: &str, action: &str) -> Answer {
        Answer::to(self.request(Method::POST, &format!("{path}/Microsoft.NAV.{action}"))).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Answer {
        Answer::to(self.request(Method::PATCH, path).header("If-Match", "*").json(&body)).await
    }

    pub async fn delete(&self, path: &str) -> Answer {
        Answer::to(self.request(Method::DELETE, path).header("If-Match", "*")).await
    }
}

pub fn path(set: &str, record: &Value) -> String {
    format!("{set}({})", text(&record["id"]))
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

pub fn date(value: &Value) -> Date {
    text(value).parse().unwrap()
}

pub fn days_ago(days: i64) -> Date {
    Offset::UTC.to_datetime(Timestamp::now()).date() - days.days()
}

/// Exact up to 15 digits, which no amount in these tests passes.
pub fn amount(value: &Value) -> Decimal {
    value.to_string().parse().unwrap()
}

pub fn total(rows: &[Value], field: &str) -> Decimal {
    rows.iter().map(|row| amount(&row[field])).sum()
}

/// Some fields of a record as one line, with numbers in their shortest form.
pub fn show(record: &Value, fields: &str) -> String {
    let cell = |field| match &record[field] {
        Value::String(text) => text.clone(),
        number @ Value::Number(_) => amount(number).normalize().to_string(),
        other => other.to_string(),
    };
    fields.split(' ').map(cell).collect::<Vec<_>>().join("|")
}

//! Adds each route to the router and to the OpenAPI description at once, so that they agree.

use std::sync::Arc;

use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::handler::Handler;
use axum::http::{Method, header};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::{MethodFilter, get, on};
use countersign_runtime::{Paging, Portal};
use countersign_table::unknown;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};
use url::form_urlencoded;

use crate::caller::Caller;
use crate::problem::{self, Problem};

const ROOT: &str = "/api/v1";

pub(super) struct Api {
    router: Router<Portal>,
    paths: Value,
    schemas: SchemaGenerator,
}

/// One operation of the description, to add details to.
pub(super) struct Operation<'a> {
    json: &'a mut Value,
    schemas: &'a mut SchemaGenerator,
}

impl Default for Api {
    fn default() -> Self {
        let settings = SchemaSettings::draft2020_12()
            .with(|it| it.definitions_path = "/components/schemas".into());
        Self { router: Router::new(), paths: json!({}), schemas: settings.into_generator() }
    }
}

/// The extractors of a handler, of which the first says who may call it.
pub(super) trait Extractors {
    type Caller: Caller;
}

macro_rules! extractors {
    ($(($($rest:ident),*)),*) => {$(
        impl<M, C: Caller, $($rest),*> Extractors for (M, C, $($rest,)*) {
            type Caller = C;
        }
    )*};
}
extractors!((), (A), (A, B), (A, B, D), (A, B, D, E), (A, B, D, E, F), (A, B, D, E, F, G));

impl Api {
    /// A handler that does not begin by naming its caller does not compile.
    pub fn route<H, T>(
        &mut self,
        method: Method,
        path: &str,
        summary: &str,
        handler: H,
    ) -> Operation<'_>
    where
        H: Handler<T, Portal>,
        T: Extractors + 'static,
    {
        let path = format!("{ROOT}{path}");
        let filter = MethodFilter::try_from(method.clone()).unwrap_or(MethodFilter::GET);
        self.router = std::mem::take(&mut self.router).route(&path, on(filter, handler));
        let names = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let parameters = names.map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}));
        let scopes =
            T::Caller::AUTHORITY.scopes().iter().map(|scope| json!({"token": [scope.name()]}));
        let error = json!({"description": "A refusal", "content": {problem::MEDIA_TYPE: {"schema": self.schemas.subschema_for::<Problem>()}}});
        let json = &mut self.paths[&path][method.as_str().to_lowercase()];
        *json = json!({
            "summary": summary,
            "security": scopes.collect::<Vec<_>>(),
            "parameters": parameters.collect::<Vec<_>>(),
            "responses": {"200": {"description": "Done"}, "default": error},
        });
        Operation { json, schemas: &mut self.schemas }
    }

    pub fn finish(mut self) -> Router<Portal> {
        let check = middleware::from_fn_with_state(Arc::new(self.paths.clone()), check_query);
        let description = json!({
            "openapi": "3.1.0",
            "info": {"title": "Countersign", "version": env!("CARGO_PKG_VERSION")},
            "paths": self.paths,
            "components": {
                "schemas": self.schemas.take_definitions(true),
                "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
            },
        });
        let reply = (
            [(header::CONTENT_TYPE, "application/json")],
            axum::body::Bytes::from(description.to_string()),
        );
        self.router.route_layer(check).route(&format!("{ROOT}/openapi.json"), get(reply))
    }
}

/// Refuses a query parameter that the route does not describe. Ignored, a misspelt `trial` would
/// make a real run, and a misspelt `id` would erase every note.
async fn check_query(
    State(paths): State<Arc<Value>>,
    path: MatchedPath,
    request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let operation = &paths[path.as_str()][request.method().as_str().to_lowercase()];
    if let (Some(query), Some(described)) =
        (request.uri().query(), operation["parameters"].as_array())
    {
        let in_query = described.iter().filter(|it| it["in"] == "query");
        let names = in_query.filter_map(|it| it["name"].as_str());
        for (name, _) in form_urlencoded::parse(query.as_bytes()) {
            if !names.clone().any(|known| known == name) {
                return Err(Problem::bad_request(unknown("parameter", &name, names)));
            }
        }
    }
    Ok(next.run(request).await)
}

impl Operation<'_> {
    pub fn takes<T: JsonSchema>(self) -> Self {
        let schema = self.schemas.subschema_for::<T>();
        self.json["requestBody"] =
            json!({"required": true, "content": {"application/json": {"schema": schema}}});
        self
    }

    pub fn takes_bytes(self) -> Self {
        self.json["requestBody"] =
            json!({"required": true, "content": {"application/octet-stream": {}}});
        self
    }

    pub fn gives<T: JsonSchema>(self) -> Self {
        self.gives_as::<T>("application/json")
    }

    /// A list that comes a page at a time.
    pub fn gives_pages<T: JsonSchema>(self) -> Self {
        let description =
            "Where the next page is, as `<ADDRESS>; rel=\"next\"`. Absent on the last.";
        self.json["responses"]["200"]["headers"] =
            json!({"Link": {"description": description, "schema": {"type": "string"}}});
        self.query::<Paging>().gives::<Vec<T>>()
    }

    pub fn gives_as<T: JsonSchema>(self, media_type: &str) -> Self {
        self.json["responses"]["200"]["content"][media_type] =
            json!({"schema": self.schemas.subschema_for::<T>()});
        self
    }

    /// Each field of `T` is a query parameter.
    pub fn query<T: JsonSchema>(mut self) -> Self {
        let schema = T::json_schema(self.schemas).to_value();
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            let required =
                schema["required"].as_array().is_some_and(|all| all.contains(&json!(name)));
            self = self.parameter(
                json!({"name": name, "in": "query", "required": required, "schema": property}),
            );
        }
        self
    }

    pub fn header(self, name: &str, description: &str) -> Self {
        self.parameter(json!({"name": name, "in": "header", "description": description, "schema": {"type": "string"}}))
    }

    pub fn idempotent(self) -> Self {
        self.header("Idempotency-Key", "The same key and request give the same run again.")
    }

    fn parameter(self, parameter: Value) -> Self {
        if let Some(parameters) = self.json["parameters"].as_array_mut() {
            parameters.push(parameter);
        }
        self
    }
}

//! A refusal as Business Central words it: a status, a code and a message.

pub type Outcome<T = ()> = Result<T, Fault>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub status: u16,
    pub code: &'static str,
    pub message: String,
}

macro_rules! faults {
    ($($name:ident = $status:literal $code:literal,)*) => {
        impl Fault {$(
            pub fn $name(message: impl Into<String>) -> Self {
                Self { status: $status, code: $code, message: message.into() }
            }
        )*}
    };
}

faults! {
    bad_request = 400 "BadRequest",
    no_etag = 400 "BadRequest_InvalidToken",
    invalid_operation = 400 "BadRequest_InvalidOperation",
    required = 400 "BadRequest_RequiredParamNotProvided",
    not_supported = 400 "BadRequest_NotSupported",
    rule = 400 "Application_DialogException",
    invalid_value = 400 "Application_FieldValidationException",
    too_long = 400 "Application_StringExceededLength",
    no_relation = 400 "Internal_InvalidTableRelation",
    duplicate = 400 "Internal_EntityWithSameKeyExists",
    unknown_option = 400 "Unknown",
    credentials = 401 "Authentication_InvalidCredentials",
    forbidden = 403 "Internal_ServerError",
    no_resource = 404 "BadRequest_ResourceNotFound",
    no_record = 404 "Internal_RecordNotFound",
    no_company = 404 "Internal_CompanyNotFound",
    not_allowed = 405 "BadRequest_MethodNotAllowed",
    changed = 409 "Request_EntityChanged",
    deadlock = 409 "Internal_ServerError",
    too_large = 413 "BadRequest",
    long_query = 414 "BadRequest",
    throttled = 429 "Application_TooManyRequests",
    internal = 500 "Internal_ServerError",
    not_implemented = 501 "BadRequest_MethodNotImplemented",
    unavailable = 503 "Internal_TenantUnavailable",
}

/// Refuses with a business rule's message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::fault::Fault::rule(format!($($message)+)));
        }
    }};
}
pub(crate) use require;

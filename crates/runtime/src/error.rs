//! Why a request was not carried out. A run that fails is no error: it says so.

use countersign_access as access;
use countersign_config::Problems;
use countersign_engine as engine;
use countersign_erp::{ErpError, McpError};
use countersign_journal::{
    ApprovalId, CallId, CallStatus, ConversationId, FileId, Illegal, Ruling, WorkloadId, WriteId,
};
use countersign_policy::{BindError, Stop};
use countersign_store::audit::AuditError;
use countersign_store::{BackupError, StoreError};
use countersign_table::Unknown;
use jiff::Timestamp;

use crate::account::MOST_ABSENCES;
use crate::approvals::{MOST_COMMENT_CHARACTERS, MOST_FORWARDINGS};
use crate::nesting::MOST_LEVELS;
use crate::page::MOST_PER_PAGE;
use crate::work::{
    MOST_FILE_NAME_BYTES, MOST_FILES, MOST_KEY_BYTES, MOST_MESSAGE_BYTES, MOST_TITLE_CHARACTERS,
};
use crate::{Class, Code, Refusal};

/// Its text is for people, and may change. A program goes by its [`code`](Self::code).
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("A message has 1 to {MOST_MESSAGE_BYTES} bytes. Upload longer text as a file.")]
    MessageLength,
    #[error("/{command}: {cause}")]
    SlashCommand { command: String, cause: String },
    #[error("That conversation is with {current}. Start a new one for {wanted}.")]
    OtherAgent { current: String, wanted: String },
    #[error(
        "A change in this conversation is waiting for Business Central, and a new message would \
         withdraw it. Start a new conversation, or stop this run first."
    )]
    WaitsForErp,
    #[error(
        "A request in this conversation waits for someone else, and a new message would withdraw it. \
         Start a new conversation, or withdraw the request first."
    )]
    WaitsForOthers,
    #[error("{0} takes work only from other agents.")]
    AgentTakesNoMessages(String),
    #[error("An idempotency key has 1 to {MOST_KEY_BYTES} characters.")]
    KeyLength,
    #[error("That idempotency key was used for a different request.")]
    KeyReused,
    #[error("The arguments are nested more than {MOST_LEVELS} levels deep.")]
    NestedTooDeeply,
    #[error("`after` is not a cursor of this list. Use the one that the page before gave.")]
    Cursor,
    #[error("`limit` is from 1 to {MOST_PER_PAGE}.")]
    PageLength,
    #[error("You have no conversation {0}.")]
    NoConversation(ConversationId),
    #[error("A title has 1 to {MOST_TITLE_CHARACTERS} characters.")]
    TitleLength,
    #[error("There is no note {0}.")]
    NoNote(CallId),
    #[error("{0}")]
    HandoffClosed(String),
    #[error(
        "Only a completed run of your own can be handed off: one that has not been yet, and in a \
         workload one of its last attempt."
    )]
    NothingToHandOff,

    #[error("A file's name has 1 to {MOST_FILE_NAME_BYTES} characters, on one line.")]
    FileName,
    #[error("A {0} takes at most {MOST_FILES} files.")]
    TooManyFiles(&'static str),
    #[error("Two of the files are named {0}. Rename one.")]
    SameFileName(String),
    #[error("{file} may hold records that {user} has no right to read.")]
    FileBeyondRights { file: String, user: String },

    #[error("There is no workload {0} that you may see.")]
    NoWorkload(WorkloadId),
    #[error("{0}")]
    NoWorkloadType(Unknown),
    #[error("The workload type {0} is no longer configured.")]
    WorkloadTypeRemoved(String),
    #[error("A description has at most {MOST_MESSAGE_BYTES} bytes. Upload longer text as a file.")]
    DescriptionLength,
    #[error("That workload is being processed. Wait for it, or stop it.")]
    WorkloadUnderWay,
    #[error("A workload needs a description or a file.")]
    WorkloadEmpty,
    #[error("That workload has been processed, and stays as a record of what was done.")]
    WorkloadProcessed,

    #[error("There is no approval {0} that you may see.")]
    NoApproval(ApprovalId),
    #[error("That approval is no longer open: {}.", fate(.0))]
    AlreadyDecided(Box<Ruling>),
    #[error("{0}")]
    NotApprovable(String),
    #[error("It cannot be forwarded. {0}")]
    NotForwardable(String),
    #[error(
        "A request is forwarded at most {MOST_FORWARDINGS} times, with a comment of at most \
         {MOST_COMMENT_CHARACTERS} characters."
    )]
    ForwardingLimit,
    #[error("A {0} takes no `values`.")]
    TakesNoValues(&'static str),
    #[error("This is a question: give the value `{}`.", engine::ANSWER)]
    AnswerMissing,
    #[error("There is no write {0} that you may settle.")]
    NoWrite(WriteId),
    #[error("That write is settled already: it is {0}.")]
    AlreadySettled(CallStatus),
    #[error("Business Central may still be carrying this write out. Look again after {0:.0}.")]
    MayStillHappen(Timestamp),
    #[error("Its run is still under way. Settle it when that has come to rest.")]
    RunUnderWay,
    #[error("There is no call {0} with unknown writes that you may settle.")]
    NoUnknownCall(CallId),
    #[error("Choose at least one of the unknown writes.")]
    NoRowsChosen,
    #[error("That was settled just now, by someone else or by a look in Business Central.")]
    SettledMeanwhile,

    #[error(
        "{user} is not among the users of {agent}, or that agent is not active, or it takes work \
         only from other agents."
    )]
    AgentNotForUser { user: String, agent: String },
    #[error("There is no tool `{0}`.")]
    NoVerb(String),
    #[error("The arguments must be one JSON object.")]
    ArgumentsNoObject,
    #[error("That call made no file {0}.")]
    NoFileOfCall(FileId),
    #[error("There is no call {0} that changed something.")]
    NoWriteOfCall(CallId),

    #[error(transparent)]
    Configuration(#[from] Problems),
    #[error("The configuration has changed: version {0} is in force.")]
    StaleVersion(u64),
    #[error("This would leave no administrator. Give another user that role first.")]
    LastAdministrator,
    /// A section of the configuration, or an entry of one, such as a tool or a provider.
    #[error("{0}")]
    NoEntry(Unknown),
    #[error("{tool}: {fault}")]
    ToolUnusable { tool: String, fault: BindError },
    #[error("Business Central did not answer in time.")]
    ErpTooSlow,
    #[error("`{0}` does not use delegated sign-in, so it takes no user's token.")]
    NotDelegated(String),
    #[error("Choose a name.")]
    NameMissing,
    #[error("A user has at most {MOST_ABSENCES} absences.")]
    TooManyAbsences,
    #[error("{0} is in the future. Give a past date.")]
    InTheFuture(Timestamp),

    #[error(transparent)]
    Access(#[from] access::Error),
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error(transparent)]
    Audit(#[from] AuditError),
    #[error(transparent)]
    Backup(#[from] BackupError),
}

impl Error {
    /// The path of the field whose value was refused, and what is wrong with it.
    pub fn invalid_value(&self) -> Option<(&str, &str)> {
        match self {
            Self::Engine(engine::Error::Gate(Stop::InvalidValue { path, problem, .. })) => {
                Some((path, problem))
            }
            _ => None,
        }
    }

    pub fn code(&self) -> Code {
        match self {
            Self::MessageLength
            | Self::SlashCommand { .. }
            | Self::OtherAgent { .. }
            | Self::KeyLength
            | Self::NestedTooDeeply
            | Self::Cursor
            | Self::PageLength
            | Self::TitleLength
            | Self::FileName
            | Self::TooManyFiles(_)
            | Self::SameFileName(_)
            | Self::NoWorkloadType(_)
            | Self::WorkloadTypeRemoved(_)
            | Self::DescriptionLength
            | Self::TakesNoValues(_)
            | Self::NotForwardable(_)
            | Self::ForwardingLimit
            | Self::WorkloadEmpty
            | Self::AnswerMissing
            | Self::ArgumentsNoObject
            | Self::NotDelegated(_)
            | Self::NameMissing
            | Self::TooManyAbsences
            | Self::InTheFuture(_)
            | Self::Backup(_) => Code::InvalidRequest,
            Self::AgentTakesNoMessages(_)
            | Self::HandoffClosed(_)
            | Self::FileBeyondRights { .. }
            | Self::NotApprovable(_)
            | Self::AgentNotForUser { .. } => Code::Denied,
            Self::NoConversation(_)
            | Self::NoNote(_)
            | Self::NoWorkload(_)
            | Self::NoApproval(_)
            | Self::NoWrite(_)
            | Self::NoUnknownCall(_)
            | Self::NoVerb(_)
            | Self::NoFileOfCall(_)
            | Self::NoWriteOfCall(_)
            | Self::NoEntry(_) => Code::NotFound,
            Self::KeyReused => Code::KeyReused,
            Self::NothingToHandOff | Self::WorkloadProcessed => Code::Conflict,
            Self::WorkloadUnderWay
            | Self::MayStillHappen(_)
            | Self::RunUnderWay
            | Self::WaitsForOthers
            | Self::WaitsForErp => Code::StillUnderWay,
            Self::AlreadyDecided(_) | Self::AlreadySettled(_) | Self::SettledMeanwhile => {
                Code::AlreadyDecided
            }
            Self::NoRowsChosen => Code::InvalidRequest,
            Self::Configuration(_) => Code::InvalidConfiguration,
            Self::StaleVersion(_) => Code::StaleVersion,
            Self::LastAdministrator => Code::LastAdministrator,
            Self::ToolUnusable { fault: BindError::Setting { .. }, .. } => Code::ErpMisconfigured,
            Self::ToolUnusable { .. } | Self::ErpTooSlow => Code::ErpUnavailable,
            Self::Access(error) => of_access(error),
            Self::Engine(error) => of_engine(error),
            Self::Audit(AuditError::Store(error)) => of_store(error),
            Self::Audit(AuditError::Io(_)) => Code::Internal,
            Self::Audit(AuditError::Newer { .. }) => Code::UpgradeNeeded,
            Self::Audit(_) => Code::ChainBroken,
        }
    }

    /// For a browser that comes back from a sign-in of which it has no cookie.
    pub fn other_browser() -> Self {
        access::Error::OtherBrowser.into()
    }

    pub fn class(&self) -> Class {
        self.code().class()
    }
}

fn of_access(error: &access::Error) -> Code {
    use access::Error::*;
    match error {
        NoUser(_) | Inactive(_) => Code::UnknownUser,
        MissingScope(_) | NeedsSession => Code::MissingScope,
        PrincipalOfOtherNode => Code::Denied,
        MissingRole { .. } => Code::MissingRole,
        WrongNameOrPassword
        | WrongCurrentPassword
        | OtherBrowser
        | IdentityProviderRefused(_)
        | IdToken(_)
        | UnknownIdentity(_) => Code::SignInRefused,
        TooManyAttempts => Code::TooManyAttempts,
        Busy => Code::ServerFull,
        PasswordLength | PasswordIsName | NameNeeded | TokenLabel | NoScope | McpScopeNotAlone
        | SecretName | SecretValue => Code::InvalidRequest,
        NoLink | NoIdentityProvider | NoOwnToken | NoToken(_) | NoSecret(_) => Code::NotFound,
        LinkUsed(_) | AlreadySetUp => Code::Conflict,
        IdentityProviderUnreachable(_) | OtherIssuer(_) | ClientSecretNotSet(_) => {
            Code::IdentityProviderUnavailable
        }
        Store(error) => of_store(error),
    }
}

fn of_engine(error: &engine::Error) -> Code {
    use engine::Error::*;
    match error {
        NotConfigured | NoGeneralAgent => Code::NotConfigured,
        NoUser(_) | InactiveUser(_) => Code::UnknownUser,
        NoVersion(_) | NoAgent(_) | NoMcpServer(_) | NoRun(_) | NoFile(_) => Code::NotFound,
        NoConnection(_) | NoHandoff(_) | BeyondMemory { .. } => Code::InvalidRequest,
        UnreadableFile(_) => Code::UnreadableFile,
        Gate(Stop::Denied { .. } | Stop::Rejected) => Code::Denied,
        Gate(
            Stop::Invalid(_) | Stop::InvalidValue { .. } | Stop::Absent(_) | Stop::Irreversible(_),
        ) => Code::InvalidChange,
        Gate(Stop::Conflict(_)) => Code::RecordChanged,
        Erp(error) if error.is_misconfiguration() => Code::ErpMisconfigured,
        Erp(_) | Gate(Stop::Unavailable(_) | Stop::Outage(_) | Stop::Need(_)) => {
            Code::ErpUnavailable
        }
        Mcp(_) => Code::McpUnavailable,
        Refused(Refusal::Rate(_)) => Code::TooManyRequests,
        Refused(Refusal::UserRuns(_)) => Code::TooManyRuns,
        Refused(Refusal::NodeRuns(_) | Refusal::Memory) => Code::ServerFull,
        Refused(Refusal::Closing) => Code::ShuttingDown,
        Store(error) => of_store(error),
        Internal(_) => Code::Internal,
    }
}

fn of_store(error: &StoreError) -> Code {
    match error {
        StoreError::Conflict => Code::Conflict,
        StoreError::Database(_) => Code::DatabaseUnavailable,
        StoreError::Newer { .. } | StoreError::NewerFormat { .. } => Code::UpgradeNeeded,
        _ => Code::Internal,
    }
}

fn fate(ruling: &Ruling) -> String {
    match ruling {
        Ruling::Approved { by, .. } => format!("{by} approved it"),
        Ruling::Rejected { by, .. } => format!("{by} rejected it"),
        Ruling::Expired => "it expired".to_owned(),
        Ruling::Withdrawn => "it was withdrawn".to_owned(),
    }
}

/// What the engine passes on, and this crate also meets by itself.
macro_rules! from_below {
    ($($source:ty),*) => {$(
        impl From<$source> for Error {
            fn from(error: $source) -> Self {
                Self::Engine(error.into())
            }
        }
    )*};
}

from_below!(
    Stop,
    ErpError,
    McpError,
    Refusal,
    StoreError,
    Illegal,
    tokio::task::JoinError,
    serde_json::Error
);

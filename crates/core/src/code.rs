//! The kinds of fault. `docs/errors.md` says what causes each.

macro_rules! codes {
    ($($variant:ident = $name:literal, $status:literal;)*) => {
        /// A fault stores its code as a string, so that a plugin can have codes of its own.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Code {
            $($variant,)*
        }

        impl Code {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The HTTP status of a reply that fails with it.
            pub const fn status(self) -> u16 {
                match self {
                    $(Self::$variant => $status,)*
                }
            }

            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

codes! {
    AgentCapExceeded = "agent_cap_exceeded", 429;
    AgentNotChangeSetOwner = "agent_not_change_set_owner", 403;
    AgentNotFound = "agent_not_found", 404;
    AgentScopeDenied = "agent_scope_denied", 403;
    AlreadyProposed = "already_proposed", 400;
    ApprovalByAuthor = "approval_by_author", 400;
    ApprovalDeclined = "approval_declined", 400;
    ApprovalsMissing = "approvals_missing", 400;
    ArgumentInvalid = "argument_invalid", 400;
    ArgumentMissing = "argument_missing", 400;
    ArgumentUnknown = "argument_unknown", 400;
    AuditBroken = "audit_broken", 400;
    BackupDamaged = "backup_damaged", 400;
    BackupNewer = "backup_newer", 400;
    BaseVersionStale = "base_version_stale", 400;
    CallCancelled = "call_cancelled", 400;
    ChangeSetGone = "change_set_gone", 410;
    ChangeSetNotFound = "change_set_not_found", 404;
    ChangeSetNotOpen = "change_set_not_open", 400;
    ChangesRequested = "changes_requested", 400;
    CheckTypeUnknown = "check_type_unknown", 400;
    ChecksCrashed = "checks_crashed", 400;
    CommentNotFound = "comment_not_found", 404;
    ComponentCycle = "component_cycle", 400;
    ComponentNotFound = "component_not_found", 404;
    ComponentOutdated = "component_outdated", 400;
    ConnectionRefused = "connection_refused", 400;
    ContentTypeInUse = "content_type_in_use", 400;
    ContentTypeNotFound = "content_type_not_found", 404;
    DatabaseUnavailable = "database_unavailable", 400;
    DefinitionMalformed = "definition_malformed", 400;
    DigestMismatch = "digest_mismatch", 400;
    EmailTaken = "email_taken", 400;
    EncodingInvalid = "encoding_invalid", 400;
    EntryNotFound = "entry_not_found", 404;
    ErrorsOmitted = "errors_omitted", 400;
    FieldNameDuplicate = "field_name_duplicate", 400;
    FieldNameInvalid = "field_name_invalid", 400;
    FieldNotLocalized = "field_not_localized", 400;
    FieldTypeUnknown = "field_type_unknown", 400;
    FieldUnknown = "field_unknown", 400;
    FileExists = "file_exists", 400;
    FileInvalid = "file_invalid", 400;
    FileMalformed = "file_malformed", 400;
    FileUnreadable = "file_unreadable", 400;
    FileUnwritable = "file_unwritable", 400;
    ImportCrashed = "import_crashed", 400;
    ImportPending = "import_pending", 400;
    InternalError = "internal_error", 503;
    ItemDuplicate = "item_duplicate", 400;
    JobNotFound = "job_not_found", 404;
    KeyInvalid = "key_invalid", 400;
    KeyNotAccepted = "key_not_accepted", 401;
    KeyTaken = "key_taken", 400;
    LastAdmin = "last_admin", 400;
    LimitExceeded = "limit_exceeded", 400;
    LinkNotFound = "link_not_found", 404;
    MailNotSetUp = "mail_not_set_up", 400;
    LocaleUnknown = "locale_unknown", 400;
    MediaNotFound = "media_not_found", 404;
    MediaUnavailable = "media_unavailable", 400;
    MethodNotAllowed = "method_not_allowed", 405;
    ModelInvalid = "model_invalid", 400;
    ModelUnavailable = "model_unavailable", 400;
    NameInvalid = "name_invalid", 400;
    NameTaken = "name_taken", 400;
    OperationNotFound = "operation_not_found", 404;
    OperationsMissing = "operations_missing", 400;
    OriginDenied = "origin_denied", 403;
    OutboundDenied = "outbound_denied", 400;
    OutsideArea = "outside_area", 403;
    OutsideScope = "outside_scope", 400;
    PathNotFound = "path_not_found", 404;
    PersonDisabled = "person_disabled", 403;
    PersonNotFound = "person_not_found", 404;
    PersonRequired = "person_required", 400;
    PreviewDenied = "preview_denied", 403;
    RedirectLoop = "redirect_loop", 400;
    RedirectUnused = "redirect_unused", 400;
    ReferenceBroken = "reference_broken", 400;
    PromptNotFound = "prompt_not_found", 404;
    RequestClosed = "request_closed", 400;
    RequestIncomplete = "request_incomplete", 400;
    RequestNotFound = "request_not_found", 404;
    RequestTaken = "request_taken", 400;
    RequestTooLarge = "request_too_large", 413;
    ResourceNotFound = "resource_not_found", 404;
    RevisionGone = "revision_gone", 410;
    RevisionNotFound = "revision_not_found", 404;
    RoleRequired = "role_required", 403;
    RouteNotFound = "route_not_found", 404;
    RoutingBlocked = "routing_blocked", 400;
    RowInvalid = "row_invalid", 400;
    RuleExampleFailed = "rule_example_failed", 400;
    RuleInvalid = "rule_invalid", 400;
    RuleNotCompiled = "rule_not_compiled", 400;
    RuleNotFound = "rule_not_found", 404;
    RuleNotJudged = "rule_not_judged", 400;
    RuleOutdated = "rule_outdated", 400;
    RuleViolated = "rule_violated", 400;
    RunEnded = "run_ended", 400;
    RunNotFound = "run_not_found", 404;
    SecondFactorRequired = "second_factor_required", 403;
    SecondFactorWrong = "second_factor_wrong", 400;
    ServerBusy = "server_busy", 503;
    ServerRefused = "server_refused", 400;
    ServerUnreachable = "server_unreachable", 400;
    SettingInvalid = "setting_invalid", 400;
    SettingMissing = "setting_missing", 400;
    SettingUnknown = "setting_unknown", 400;
    SettingsOutdated = "settings_outdated", 400;
    SignInFailed = "sign_in_failed", 400;
    SignatureNotAccepted = "signature_not_accepted", 403;
    SingletonExceeded = "singleton_exceeded", 400;
    SiteNotDemo = "site_not_demo", 400;
    SiteNotEmpty = "site_not_empty", 400;
    SiteUnavailable = "site_unavailable", 400;
    SlugInvalid = "slug_invalid", 400;
    SlugTaken = "slug_taken", 400;
    SsoFailed = "sso_failed", 403;
    SsoNotSetUp = "sso_not_set_up", 400;
    SsoRequired = "sso_required", 403;
    SsoUnavailable = "sso_unavailable", 503;
    StartupFailed = "startup_failed", 400;
    TaskNotFound = "task_not_found", 404;
    TimedOut = "timed_out", 503;
    TokenNotAccepted = "token_not_accepted", 401;
    TokenNotFound = "token_not_found", 404;
    TokenRequired = "token_required", 401;
    TooManyAttempts = "too_many_attempts", 429;
    TooMuchWaiting = "too_much_waiting", 429;
    ToolNotFound = "tool_not_found", 404;
    TransitionNotAllowed = "transition_not_allowed", 400;
    UrlInvalid = "url_invalid", 400;
    UrlLost = "url_lost", 400;
    UrlTaken = "url_taken", 400;
    Usage = "usage", 400;
    ValueInvalid = "value_invalid", 400;
    ValueMissing = "value_missing", 400;
    ValueNotUnique = "value_not_unique", 400;
    VersionConflict = "version_conflict", 400;
    VersionNotFound = "version_not_found", 404;
    WebhookNotFound = "webhook_not_found", 404;
}

//! Named warnings, and what the `-W` flags and the diagnostic pragmas make of each, by clang's rules.
//!
//! A front end lists its warnings with [`warnings!`](crate::warnings), gives that table and the [`WarningFlags`] to
//! [`Diagnostics::with_warnings`](crate::Diagnostics::with_warnings), and reports through
//! [`Diagnostics::warn`](crate::Diagnostics::warn). The preprocessor notes where each pragma holds, so a warning may be
//! reported at any later time.

use std::collections::BTreeMap;

use crate::Severity;

/// A kind of warning that flags and pragmas can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Warning {
    /// What follows `-W`.
    pub name: &'static str,
    /// Every group that holds it, directly or through another, separated by spaces.
    pub groups: &'static str,
    /// Whether it is given without being asked for.
    pub is_default: bool,
    /// Whether it is an error until a flag or a pragma says otherwise.
    pub is_error: bool,
}

impl Warning {
    /// A warning that is given by default.
    pub const fn on(name: &'static str, groups: &'static str) -> Warning {
        Warning { name, groups, is_default: true, is_error: false }
    }

    /// A warning that is an error by default.
    pub const fn error(name: &'static str, groups: &'static str) -> Warning {
        Warning { is_error: true, ..Warning::on(name, groups) }
    }

    /// A warning that a flag or a pragma must ask for.
    pub const fn off(name: &'static str, groups: &'static str) -> Warning {
        Warning { name, groups, is_default: false, is_error: false }
    }

    fn answers_to(self, name: &str) -> bool {
        name == self.name || name == "everything" || self.groups.split_whitespace().any(|group| group == name)
    }
}

/// Defines a constant for each [`Warning`], and `ALL`, the table of them.
///
/// ```text
/// warnings! {
///     UNUSED_COMPARISON = on("unused-comparison", "unused-value unused most all");
///     SIGN_COMPARE = off("sign-compare", "extra");
/// }
/// ```
#[macro_export]
macro_rules! warnings {
    ($($constant:ident = $default:ident($name:literal, $groups:literal);)*) => {
        $(pub(crate) const $constant: $crate::Warning = $crate::Warning::$default($name, $groups);)*
        pub(crate) const ALL: &[$crate::Warning] = &[$($constant),*];
    };
}

warnings! {
    DIRECTIVE = on("#warnings", "cpp");
    PRAGMA_MESSAGE = on("#pragma-messages", "");
    EXTRA_TOKENS = on("extra-tokens", "endif-labels");
    MACRO_REDEFINED = on("macro-redefined", "");
    BUILTIN_MACRO_REDEFINED = on("builtin-macro-redefined", "");
    MALFORMED_PRAGMA = on("unknown-pragmas", "pragmas most all");
}

/// What a flag or a pragma asks of the warnings that it names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Request {
    /// `-Wno-name`, or `ignored` in a pragma.
    Ignore,
    /// `-Wname`
    Enable,
    /// `-Werror=name`, or `error` in a pragma.
    Fail,
    /// `-Wno-error=name`
    NeverFail,
    /// `warning` in a pragma, which overrules `-Werror`.
    OnlyWarn,
}

/// The flags that control warnings.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WarningFlags {
    /// `-w`: no warning is given, whatever else is asked.
    pub are_silenced: bool,
    /// `-Werror`
    pub are_errors: bool,
    /// In the order given, since the last one wins.
    named: Vec<(Request, String)>,
}

impl WarningFlags {
    /// Takes `-w` or any flag that starts with `-W`, and returns false for another word. A name that no warning has
    /// is no fault: it may be one of another compiler's.
    pub fn read(&mut self, flag: &str) -> bool {
        const PREFIXES: [(&str, Request); 4] = [
            ("-Werror=", Request::Fail),
            ("-Wno-error=", Request::NeverFail),
            ("-Wno-", Request::Ignore),
            ("-W", Request::Enable),
        ];
        match flag {
            "-w" => self.are_silenced = true,
            "-Werror" => self.are_errors = true,
            "-Wno-error" => self.are_errors = false,
            "-W" => return self.read("-Wextra"),
            _ => match PREFIXES.iter().find_map(|&(prefix, request)| Some((request, flag.strip_prefix(prefix)?))) {
                Some((request, name)) => self.named.push((request, name.to_owned())),
                None => return false,
            },
        }
        true
    }
}

/// How one warning is treated.
#[derive(Clone, Copy, Debug)]
struct Setting {
    is_enabled: bool,
    is_error: bool,
}

/// The treatment of each warning at each place in the source.
#[derive(Clone, Debug)]
pub(crate) struct Policy {
    flags: WarningFlags,
    table: Vec<Warning>,
    /// Each state has a setting for each warning of the table. The first is that of the flags alone.
    states: Vec<Vec<Setting>>,
    /// The state that holds from each position on.
    starts: BTreeMap<u32, usize>,
    /// The state where the preprocessor is, and those that `push` has saved.
    current: usize,
    saved: Vec<usize>,
}

impl Default for Policy {
    fn default() -> Policy {
        Policy::new(&[], &WarningFlags::default())
    }
}

impl Policy {
    pub(crate) fn new(language: &[Warning], flags: &WarningFlags) -> Policy {
        let table = [ALL, language].concat();
        let by_default = |warning: &Warning| Setting {
            is_enabled: warning.is_default,
            is_error: warning.is_error || flags.are_errors,
        };
        let states = vec![table.iter().map(by_default).collect()];
        let mut policy =
            Policy { flags: flags.clone(), table, states, starts: BTreeMap::new(), current: 0, saved: Vec::new() };
        for (request, name) in &flags.named {
            policy.apply(*request, name);
        }
        policy
    }

    /// Changes the current state in place.
    fn apply(&mut self, request: Request, name: &str) {
        let settings = self.table.iter().zip(&mut self.states[self.current]);
        for (_, setting) in settings.filter(|(warning, _)| warning.answers_to(name)) {
            match request {
                Request::Ignore => setting.is_enabled = false,
                Request::Enable => setting.is_enabled = true,
                Request::NeverFail => setting.is_error = false,
                Request::Fail => *setting = Setting { is_enabled: true, is_error: true },
                Request::OnlyWarn => *setting = Setting { is_enabled: true, is_error: false },
            }
        }
    }

    /// Obeys a pragma that names a warning or a group, from `position` on.
    pub(crate) fn request(&mut self, request: Request, name: &str, position: u32) {
        self.states.push(self.states[self.current].clone());
        self.current = self.states.len() - 1;
        self.apply(request, name);
        self.starts.insert(position, self.current);
    }

    pub(crate) fn push(&mut self) {
        self.saved.push(self.current);
    }

    /// Returns false if nothing was pushed.
    pub(crate) fn pop(&mut self, position: u32) -> bool {
        let Some(state) = self.saved.pop() else { return false };
        self.current = state;
        self.resume_at(position);
        true
    }

    /// Notes that the current state holds from `position` on, which may be in another file.
    pub(crate) fn resume_at(&mut self, position: u32) {
        self.starts.insert(position, self.current);
    }

    /// What a warning that has no name becomes; `None` if it is not given.
    pub(crate) fn unnamed(&self) -> Option<Severity> {
        self.severity_of(Setting { is_enabled: true, is_error: self.flags.are_errors })
    }

    /// What `warning` becomes at a position in a file; `None` if it is not given.
    pub(crate) fn severity(&self, warning: Warning, position: u32) -> Option<Severity> {
        let state = self.starts.range(..=position).next_back().map_or(0, |(_, &state)| state);
        let by_default =
            Setting { is_enabled: warning.is_default, is_error: warning.is_error || self.flags.are_errors };
        let index = self.table.iter().position(|&known| known == warning);
        self.severity_of(index.map_or(by_default, |index| self.states[state][index]))
    }

    fn severity_of(&self, setting: Setting) -> Option<Severity> {
        let severity = if setting.is_error { Severity::Error } else { Severity::Warning };
        (setting.is_enabled && !self.flags.are_silenced).then_some(severity)
    }
}

//! Reads a file of hashes, bare or as in `/etc/shadow`, and says of each account whether it can be checked.

use std::path::Path;

use crate::Result;
use crate::hasher::can_spare;
use crate::lines::Lines;
use crate::scheme::{Scheme, Setting};

const KNOWN: &str = "yescrypt, bcrypt, sha512crypt, sha256crypt or md5crypt";

/// A line of the file.
pub struct Account {
    pub line: u64,
    pub user: Option<Vec<u8>>,
    /// The password field, as it stands.
    pub field: Vec<u8>,
    pub state: State,
}

/// What an account's password field holds.
pub enum State {
    Hashed(Setting, Vec<u8>),
    /// It is empty, so no password is asked for.
    Open,
    /// It starts with `!` or `*`, so no password is accepted.
    Locked,
    /// A hash of another scheme.
    Unsupported,
    /// It is malformed or costs too much, as this says.
    Invalid(String),
}

impl Account {
    /// That of its hash, if it can be checked.
    pub fn setting(&self) -> Option<&Setting> {
        if let State::Hashed(setting, _) = &self.state { Some(setting) } else { None }
    }
}

/// Every account. Each that cannot be checked, unless it is locked, gets a warning.
pub fn read(path: &Path) -> Result<Vec<Account>> {
    let (mut lines, mut accounts) = (Lines::open(path)?, Vec::new());
    while lines.advance()? {
        lines.refuse_carriage_return()?;
        let line = lines.line().trim_ascii();
        if line.first().is_none_or(|&first| first == b'#') {
            continue;
        }
        let (user, field) = match line.splitn(3, |&byte| byte == b':').collect::<Vec<_>>()[..] {
            [user, field, ..] if Scheme::of(user).is_none() => (Some(user.to_vec()), field),
            _ => (None, line),
        };
        let state = classify(field);
        match &state {
            State::Hashed(..) | State::Locked => {}
            State::Open => lines.warn("this account has no password at all"),
            State::Unsupported => lines.warn(&format!("this hash is not {KNOWN}, so it is not checked")),
            State::Invalid(cause) => lines.warn(&format!("{cause}, so it is not checked")),
        }
        accounts.push(Account { line: lines.number, user, field: field.to_vec(), state });
    }
    if !accounts.iter().any(|account| account.setting().is_some()) {
        return Err(format!("`{}` has no usable {KNOWN} hash", path.display()).into());
    }
    Ok(accounts)
}

fn classify(field: &[u8]) -> State {
    match field {
        [] => State::Open,
        [b'!' | b'*', ..] => State::Locked,
        [b'$' | b'_', ..] => Scheme::of(field).map_or(State::Unsupported, |(scheme, rest)| parse(scheme, rest)),
        // descrypt has no prefix.
        _ if field.len() == 13 && field.iter().all(|byte| byte.is_ascii_alphanumeric() || b"./".contains(byte)) => {
            State::Unsupported
        }
        b"x" => State::Invalid("this account's hash is in the shadow file".into()),
        _ => State::Invalid("this is not a password hash".into()),
    }
}

fn parse(scheme: Scheme, text: &[u8]) -> State {
    match scheme.parse(text) {
        Ok((setting, _)) if setting.memory > 0 && !can_spare(setting.memory) => State::Invalid(format!(
            "this hash has a cost of {} MiB of memory, which cannot be spared",
            setting.memory >> 20
        )),
        Ok((setting, digest)) => State::Hashed(setting, digest),
        Err(cause) => State::Invalid(cause),
    }
}

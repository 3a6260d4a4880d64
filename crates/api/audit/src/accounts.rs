//! Reads a file of hashes, bare or as in `/etc/shadow`, and says of each account whether it can be checked.

use std::path::Path;

use crate::Result;
use crate::lines::Lines;

const ALPHABET: &[u8; 64] = b"./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const DEFAULT_ROUNDS: u32 = 5000;

/// A line of the file.
pub struct Account {
    pub line: u64,
    pub user: Option<Vec<u8>>,
    /// The password field, as it stands.
    pub field: Vec<u8>,
    pub state: State,
}

/// What an account's password field holds.
#[derive(PartialEq, Eq)]
pub enum State {
    Hashed(Salt, [u8; 64]),
    /// It is empty, so no password is asked for.
    Open,
    /// It starts with `!` or `*`, so no password is accepted.
    Locked,
    /// A hash of another scheme.
    Unsupported,
    Invalid(&'static str),
}

/// All that goes into a hash beside the password.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Salt {
    pub bytes: Vec<u8>,
    pub rounds: u32,
}

impl Salt {
    /// The digest of a password, computed on the host by code that shares nothing with the kernel.
    pub fn digest(&self, password: &[u8]) -> [u8; 64] {
        let rounds = sha_crypt::Params::new(self.rounds).expect("parsing keeps the rounds in range");
        sha_crypt::sha512_crypt(password, &self.bytes, rounds)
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
            [user, field, ..] if !user.starts_with(b"$6$") => (Some(user.to_vec()), field),
            _ => (None, line),
        };
        let state = classify(field);
        match state {
            State::Hashed(..) | State::Locked => {}
            State::Open => lines.warn("this account has no password at all"),
            State::Unsupported => lines.warn("this hash is not sha512crypt ($6$), so it is not checked"),
            State::Invalid(cause) => lines.warn(&format!("{cause}, so it is not checked")),
        }
        accounts.push(Account { line: lines.number, user, field: field.to_vec(), state });
    }
    if !accounts.iter().any(|account| matches!(account.state, State::Hashed(..))) {
        return Err(format!("`{}` has no usable sha512crypt ($6$) hash", path.display()).into());
    }
    Ok(accounts)
}

fn classify(field: &[u8]) -> State {
    match field {
        [] => State::Open,
        [b'!' | b'*', ..] => State::Locked,
        [b'$', b'6', b'$', rest @ ..] => parse(rest).unwrap_or_else(State::Invalid),
        [b'$' | b'_', ..] => State::Unsupported,
        _ if field.len() == 13 && field.iter().all(|byte| ALPHABET.contains(byte)) => State::Unsupported,
        b"x" => State::Invalid("this account's hash is in the shadow file"),
        _ => State::Invalid("this is not a password hash"),
    }
}

/// Parses `[rounds=N$]salt$digest`.
fn parse(text: &[u8]) -> std::result::Result<State, &'static str> {
    let (rounds, salt, digest) = match text.split(|&byte| byte == b'$').collect::<Vec<_>>()[..] {
        [salt, digest] => (DEFAULT_ROUNDS, salt, digest),
        [rounds, salt, digest] => {
            let number = rounds.strip_prefix(b"rounds=").and_then(|digits| str::from_utf8(digits).ok()?.parse().ok());
            let number: u64 = number.ok_or("this hash has no number after `rounds=`")?;
            (number.clamp(1000, 999_999_999) as u32, salt, digest)
        }
        _ => return Err("this hash is not `$6$`, a salt, `$` and a digest"),
    };
    if salt.len() > 16 {
        return Err("this hash has a salt of more than 16 bytes");
    }
    let digest = decode(digest).ok_or("this hash does not end in a digest of 86 characters")?;
    Ok(State::Hashed(Salt { bytes: salt.to_vec(), rounds }, digest))
}

/// Each four characters hold, low bits first, three bytes that lie 21 apart; the order of the three rotates.
fn decode(text: &[u8]) -> Option<[u8; 64]> {
    let value = |characters: &[u8]| {
        characters.iter().rev().try_fold(0, |value, c| Some(value << 6 | ALPHABET.iter().position(|known| known == c)?))
    };
    let (groups, last) = text.split_at_checked(84).filter(|(_, last)| last.len() == 2)?;
    let mut digest = [0; 64];
    for (index, group) in groups.chunks(4).enumerate() {
        let value = value(group)?;
        for place in 0..3 {
            digest[index + 21 * ((index + place) % 3)] = (value >> (16 - 8 * place)) as u8;
        }
    }
    digest[63] = value(last)?.try_into().ok()?;
    Some(digest)
}

//! The five schemes: how each writes a hash, what one costs, and how the host computes it.

use base64ct::{Base64Bcrypt, Base64ShaCrypt, Encoding};

/// A way to hash passwords.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Scheme {
    Md5crypt,
    Sha256crypt,
    Sha512crypt,
    Bcrypt,
    Yescrypt,
}

/// `$2x$` is not here: it stands for a faulty bcrypt.
const PREFIXES: [(&[u8], Scheme); 7] = [
    (b"$1$", Scheme::Md5crypt),
    (b"$5$", Scheme::Sha256crypt),
    (b"$6$", Scheme::Sha512crypt),
    (b"$2a$", Scheme::Bcrypt),
    (b"$2b$", Scheme::Bcrypt),
    (b"$2y$", Scheme::Bcrypt),
    (b"$y$", Scheme::Yescrypt),
];

// A hash at any of these limits takes a core several seconds, which no login would wait for.
const MOST_ROUNDS: u32 = 10_000_000;
const MOST_BCRYPT_COST: u32 = 17;
/// What `mkpasswd`'s highest cost needs, and room for the small arrays.
const MOST_YESCRYPT_MEMORY: u64 = (1 << 30) + (1 << 20);
const MOST_YESCRYPT_WORK: u64 = 4 << 30;

/// All that goes into a hash beside the password.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Setting {
    /// Its scheme.
    pub scheme: Scheme,
    /// Its salt, as the scheme hashes it.
    pub salt: Vec<u8>,
    /// The work for one password: rounds, or for yescrypt the bytes that are mixed.
    pub work: u64,
    /// The bytes of memory for one password, where they matter.
    pub memory: u64,
    /// yescrypt's parameters, as they are written.
    parameters: String,
}

/// A setting and a digest, or why the text is none.
pub type Parsed = Result<(Setting, Vec<u8>), String>;

impl Scheme {
    /// The scheme that a hash names, and the rest of it.
    pub fn of(hash: &[u8]) -> Option<(Self, &[u8])> {
        PREFIXES.iter().find_map(|&(prefix, scheme)| Some((scheme, hash.strip_prefix(prefix)?)))
    }

    /// Its name in `crypt(5)`.
    pub fn name(self) -> &'static str {
        ["md5crypt", "sha256crypt", "sha512crypt", "bcrypt", "yescrypt"][self as usize]
    }

    /// Reads what follows the prefix.
    pub fn parse(self, text: &[u8]) -> Parsed {
        let fields: Vec<_> = text.split(|&byte| byte == b'$').collect();
        match (self, &fields[..]) {
            (Self::Md5crypt, &[salt, digest]) => self.parse_rounds(1000, salt, digest),
            (Self::Sha256crypt | Self::Sha512crypt, &[salt, digest]) => self.parse_rounds(5000, salt, digest),
            (Self::Sha256crypt | Self::Sha512crypt, &[rounds, salt, digest]) => {
                let rounds = rounds
                    .strip_prefix(b"rounds=")
                    .and_then(number)
                    .ok_or("this hash has no number after `rounds=`")?;
                if rounds > MOST_ROUNDS.into() {
                    return Err(format!("this hash has a cost of {rounds} rounds, and the limit is {MOST_ROUNDS}"));
                }
                self.parse_rounds(rounds.max(1000), salt, digest)
            }
            (Self::Bcrypt, &[cost, rest]) => parse_bcrypt(cost, rest),
            (Self::Yescrypt, &[parameters, salt, digest]) => parse_yescrypt(parameters, salt, digest),
            _ => Err(format!("this hash does not have the fields of {}", self.name())),
        }
    }

    fn parse_rounds(self, rounds: u64, salt: &[u8], digest: &[u8]) -> Parsed {
        let longest = if self == Self::Md5crypt { 8 } else { 16 };
        if salt.len() > longest {
            return Err(format!("this hash has a salt of more than {longest} bytes"));
        }
        Ok((Setting::new(self, salt, rounds), self.decode(digest)?))
    }

    /// For each byte that the text of a digest decodes to, its place in the digest.
    fn places(self) -> Vec<usize> {
        match self {
            Self::Md5crypt => vec![12, 6, 0, 13, 7, 1, 14, 8, 2, 15, 9, 3, 5, 10, 4, 11],
            // Each three lie a third of the digest apart, and their order rotates.
            Self::Sha256crypt => (0..30).map(|at| at / 3 + 10 * ((32 - at % 3 - at / 3) % 3)).chain([30, 31]).collect(),
            Self::Sha512crypt => (0..63).map(|at| at / 3 + 21 * ((2 - at % 3 + at / 3) % 3)).chain([63]).collect(),
            Self::Bcrypt => (0..23).collect(),
            Self::Yescrypt => (0..32).collect(),
        }
    }

    fn decode(self, text: &[u8]) -> Result<Vec<u8>, String> {
        let places = self.places();
        let bytes = self.base64(text).filter(|bytes| bytes.len() == places.len());
        let characters = (places.len() * 8).div_ceil(6);
        let bytes = bytes.ok_or_else(|| format!("this hash does not end in a digest of {characters} characters"))?;
        let mut digest = vec![0; places.len()];
        places.into_iter().zip(bytes).for_each(|(place, byte)| digest[place] = byte);
        Ok(digest)
    }

    fn base64(self, text: &[u8]) -> Option<Vec<u8>> {
        let text = str::from_utf8(text).ok()?;
        if self == Self::Bcrypt { Base64Bcrypt::decode_vec(text) } else { Base64ShaCrypt::decode_vec(text) }.ok()
    }
}

fn number(digits: &[u8]) -> Option<u64> {
    str::from_utf8(digits).ok()?.parse().ok()
}

fn parse_bcrypt(cost: &[u8], rest: &[u8]) -> Parsed {
    let cost = number(cost).filter(|&cost| cost >= 4).ok_or("this hash has no cost of 04 or more")?;
    if cost > MOST_BCRYPT_COST.into() {
        return Err(format!("this hash has a cost of {cost}, and the limit is {MOST_BCRYPT_COST}"));
    }
    let (salt, digest) = rest.split_at(rest.len().min(22));
    let salt =
        Scheme::Bcrypt.base64(salt).filter(|salt| salt.len() == 16).ok_or("this hash has no salt of 22 characters")?;
    Ok((Setting::new(Scheme::Bcrypt, &salt, 1 << cost), Scheme::Bcrypt.decode(digest)?))
}

fn parse_yescrypt(text: &[u8], salt: &[u8], digest: &[u8]) -> Parsed {
    use yescrypt::{Mode, Params};
    let text = String::from_utf8_lossy(text).into_owned();
    let parameters: Params = text.parse().map_err(|_| "this hash has parameters that yescrypt does not take")?;
    let (n, r, p) = (parameters.n(), parameters.r(), parameters.p());
    let block = 128 * u64::from(r);
    // Each of the `p` lanes has a block and 12 KiB of tables.
    let memory = block.saturating_mul(n).saturating_add((block + (12 << 10)).saturating_mul(p.into()));
    if memory > MOST_YESCRYPT_MEMORY {
        return Err(format!("this hash has a cost of {} MiB of memory, and the limit is 1024", memory >> 20));
    }
    // The crate does not tell the number of further passes, but it can compare it.
    let has_passes = |t: u32| {
        let modes = [Mode::Rw, Mode::Worm, Mode::Classic];
        modes.into_iter().any(|mode| Params::new_with_all_params(mode, n, r, p, t, 0).ok() == Some(parameters))
    };
    // In the usual mode, `j`, the lanes share one array. In the others each fills it anew.
    let fillings = if text.starts_with('j') { 1 } else { u64::from(p) };
    let work = |t: u32| memory * fillings * u64::from(t + 1);
    let passes = (0..1 << 10).take_while(|&t| work(t) <= MOST_YESCRYPT_WORK).find(|&t| has_passes(t));
    let passes = passes.ok_or("this hash has a cost beyond the limit of 4 GiB of mixing")?;
    let salt = Scheme::Yescrypt.base64(salt).ok_or("this hash has a salt that is not in yescrypt's base 64")?;
    let setting = Setting { memory, parameters: text, ..Setting::new(Scheme::Yescrypt, &salt, work(passes)) };
    Ok((setting, Scheme::Yescrypt.decode(digest)?))
}

impl Setting {
    fn new(scheme: Scheme, salt: &[u8], work: u64) -> Self {
        Self { scheme, salt: salt.into(), work, memory: 0, parameters: String::new() }
    }

    /// One that is quick to compute, for trying a device.
    pub fn example(scheme: Scheme) -> Self {
        match scheme {
            Scheme::Bcrypt => Self::new(scheme, b"a salt, 16 bytes", 1 << 5),
            Scheme::Yescrypt => Self { parameters: "j7T".into(), ..Self::new(scheme, b"a salt", 4 << 20) },
            _ => Self::new(scheme, b"its salt", 1000),
        }
    }

    /// Roughly the nanoseconds that a core needs for one password. It only puts schemes in order.
    pub fn rough_time(&self) -> u64 {
        self.work * [5, 15, 30, 50_000, 1][self.scheme as usize]
    }

    /// The digest of a password, computed on the host by code that shares nothing with the kernels.
    pub fn digest(&self, password: &[u8]) -> Vec<u8> {
        let rounds = || sha_crypt::Params::new(self.work as u32).expect("parsing keeps the rounds in range");
        match self.scheme {
            Scheme::Md5crypt => {
                let hash = md5crypt::md5crypt(password, &self.salt);
                self.scheme.decode(&hash[b"$1$$".len() + self.salt.len()..]).expect("the digest follows the salt")
            }
            Scheme::Sha256crypt => sha_crypt::sha256_crypt(password, &self.salt, rounds()).into(),
            Scheme::Sha512crypt => sha_crypt::sha512_crypt(password, &self.salt, rounds()).into(),
            Scheme::Bcrypt => {
                // bcrypt takes the string with its NUL, up to 72 bytes, and keeps all but the last byte of the result.
                let key: Vec<u8> = password.iter().copied().chain([0]).take(72).collect();
                let salt = self.salt[..].try_into().expect("parsing takes only salts of 16 bytes");
                bcrypt::bcrypt(self.work.ilog2(), salt, &key)[..23].into()
            }
            Scheme::Yescrypt => {
                let parameters = self.parameters.parse().expect("they have been parsed before");
                let mut digest = vec![0; 32];
                yescrypt::yescrypt(password, &self.salt, &parameters, &mut digest)
                    .expect("the limits are within yescrypt's");
                digest
            }
        }
    }
}

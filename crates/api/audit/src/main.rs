//! The `abreast-audit` command: checks a system's own password hashes against a wordlist and rules.

#![forbid(unsafe_code)]

mod accounts;
mod audit;
mod candidates;
mod feed;
mod hasher;
mod input;
mod pace;
mod report;
mod restore;
mod status;
mod words;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use abreast::Device;
use abreast_audit::{Result, lines, rules, scheme};
use candidates::Generator;
use clap::{Args, CommandFactory, Parser};
use feed::Feed;
use input::Input;
use rules::Rules;
use words::Words;

/// Checks your own system's hashes for weak passwords: yescrypt, bcrypt, sha512crypt, sha256crypt and md5crypt
#[derive(Parser)]
#[command(name = "abreast-audit", version)]
enum Command {
    /// Print every candidate that the rules make of the words, one a line
    #[command(mut_arg("rules", |rules| rules.required(true)))]
    Rules(Guesses),
    /// Print a `hash:password` line for each hash whose password is among the candidates
    Check(Check),
    /// Print a script that completes this command in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Where the candidates come from.
#[derive(Args)]
struct Guesses {
    /// One word a line, gzipped or not; - is standard input
    wordlist: PathBuf,
    /// A file of hashcat rules. With several, each rule of one is followed by each rule of the next
    #[arg(short, long, value_name = "RULES")]
    rules: Vec<PathBuf>,
    /// Leave out the first N words
    #[arg(short, long, value_name = "N", default_value_t = 0)]
    skip: u64,
    /// Use at most N words after those
    #[arg(short, long, value_name = "N")]
    limit: Option<u64>,
    /// cpu, cpu:avx2, cpu:avx512, cpu:neon, interp or cuda[:N] [default: $ABREAST_DEVICE, or cpu]
    #[arg(long)]
    device: Option<String>,
}

#[derive(Args)]
struct Check {
    /// One hash a line, bare or as in /etc/shadow
    hashes: PathBuf,
    #[command(flatten)]
    guesses: Guesses,
    /// Print one JSON report at the end, instead of lines
    #[arg(long)]
    json: bool,
    /// Name the weak accounts, but neither their hashes nor their passwords
    #[arg(long)]
    hide_passwords: bool,
    /// Keep the audit's progress in this file, and resume from it if it is there
    #[arg(long, value_name = "FILE")]
    restore: Option<PathBuf>,
}

impl Guesses {
    fn device(&self) -> Result<Device> {
        let device = self.device.as_deref().map_or_else(Device::preferred, Device::named)?;
        device.warning().inspect(|warning| eprintln!("warning: {warning}"));
        Ok(device)
    }

    fn words(&self, wordlist: &Input) -> Result<Words> {
        Words::new(wordlist.lines()?, self.skip, self.limit)
    }
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Rules(guesses) => print_candidates(&guesses),
        Command::Check(check) => audit::run(&check),
        Command::Completions { shell } => print_completions(shell),
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    eprintln!("{}", error.downcast_ref().map_or_else(|| format!("error: {error}"), abreast::Error::report));
    ExitCode::FAILURE
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "abreast-audit", &mut script);
    Ok(io::stdout().write_all(&script)?)
}

fn print_candidates(guesses: &Guesses) -> Result<()> {
    let (device, words) = (guesses.device()?, guesses.words(&Input::new(&guesses.wordlist, 1)?)?);
    let mut feed = Feed::new(words, Rules::read(&guesses.rules)?);
    let mut generator = Generator::new(device)?;
    let mut output = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    while let portion = feed.portion(1 << 14)?
        && portion.word_count() > 0
    {
        let written = generator
            .make(&portion)?
            .all()?
            .try_for_each(|candidate| output.write_all(candidate).and_then(|()| output.write_all(b"\n")));
        match written.and_then(|()| output.flush()) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => break,
            written => written?,
        }
    }
    Ok(())
}

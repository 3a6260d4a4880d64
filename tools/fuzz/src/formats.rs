//! The targets for the preprocessor, the IR's text form, program binaries and rule files.

use std::fmt::{Debug, Display};
use std::str::FromStr;

use abreast_audit::rules::Rules;
use abreast_compile::{Binary, BinaryKind, Options};
use abreast_ir::{Module, Program};
use abreast_source::{Config, Diagnostics, Dialect, Sources, Token, TokenKind, decode, preprocess, print_tokens};

/// Preprocesses a text in which any file under `lib` can be included, and `self.h` is the text itself.
fn tokens_of(text: &str, config: &Config) -> Result<(Sources, Vec<Token>), String> {
    let (mut sources, mut diagnostics) = (Sources::new(), Diagnostics::new());
    let mut read = |path: &str| match path.strip_prefix("lib/") {
        Some("self.h") => Ok(text.into()),
        Some("once.h") => Ok("#pragma once\nonce __FILE__".into()),
        Some(_) => Ok("#ifndef GUARDED\n#define GUARDED(x) x #x\nguarded\n#endif\n".into()),
        None => Err(std::io::ErrorKind::NotFound.into()),
    };
    let file = sources.add("main.c", text);
    let tokens = preprocess(&mut sources, file, config, &mut read, &mut diagnostics);
    let log = diagnostics.render(&sources);
    if diagnostics.has_errors() { Err(log) } else { Ok((sources, tokens)) }
}

/// Each token's kind and text, and outside pragmas its file and line.
fn describe((sources, tokens): &(Sources, Vec<Token>)) -> Vec<impl Debug + PartialEq> {
    let mut in_pragma = false;
    let describe = |token: &Token| {
        let place = sources.location(token.span).filter(|_| !in_pragma).map(|at| (at.file, at.line));
        in_pragma = token.kind == TokenKind::Pragma || in_pragma && token.kind != TokenKind::PragmaEnd;
        (token.kind, token.text(sources), place)
    };
    tokens[..tokens.len() - 1].iter().map(describe).collect()
}

/// Printed tokens must read back as themselves, from the same lines: program binaries rely on it.
pub fn preprocessor(input: &[u8]) -> bool {
    let defines = ["FOLDER=lib", "QUOTE(x)=#x", "EXPAND_AND_QUOTE(x)=QUOTE(x)", "ONE"].map(String::from);
    let (text, config) =
        (decode(input), Config { defines: &defines, include_dirs: &["lib".into()], ..Config::default() });
    if input.len().is_multiple_of(4) {
        return tokens_of(&text, &Config { dialect: Dialect::Hlsl, ..config }).is_ok();
    }
    let Ok(first) = tokens_of(&text, &config).inspect_err(|log| assert!(log.contains("error: "))) else { return false };
    let printed = print_tokens(&first.0, &first.1);
    let second = tokens_of(&printed, &Config::default()).unwrap_or_else(|log| panic!("{printed}\n{log}"));
    assert_eq!(describe(&first), describe(&second), "{printed}");
    true
}

/// Valid IR must read back as it is printed.
pub fn ir(input: &[u8]) -> bool {
    fn reads_back<T: FromStr<Err: Display> + Display>(text: &str, is_valid: fn(&T) -> bool) -> bool {
        let Some(printed) = text.parse().ok().filter(is_valid).map(|ir| ir.to_string()) else { return false };
        let again = printed.parse::<T>().unwrap_or_else(|error| panic!("{printed}\n{error}"));
        assert_eq!(again.to_string(), printed);
        true
    }
    let text = String::from_utf8_lossy(input);
    reads_back::<Module>(&text, |module| module.verify().is_ok())
        || reads_back::<Program>(&text, |program| program.verify().is_ok())
}

/// The magic and the version. A checksum of the body follows.
const BINARY_START: &[u8] = b"abreast\0\x02\0\0\0";

/// The body of a binary whose units' names, flags and texts stand between zero bytes.
fn pack(fields: &[u8]) -> Vec<u8> {
    let fields: Vec<_> = fields.split(|&byte| byte == 0).collect();
    let mut body = vec![BinaryKind::Executable as u8];
    body.extend((fields.len() as u32 / 3).to_le_bytes());
    for unit in fields.chunks(3) {
        // It is source, and not SPIR-V.
        body.push(0);
        body.extend(unit.iter().flat_map(|field| [&(field.len() as u32).to_le_bytes(), *field].concat()));
    }
    body
}

/// The input is a binary, or the fields of one. It is also tried with its checksum mended, as no mutant would pass that.
pub fn binary(input: &[u8]) -> bool {
    let body = input.strip_prefix(BINARY_START).and_then(|rest| rest.get(4..)).map_or_else(|| pack(input), Vec::from);
    let mended = [BINARY_START, &crc32fast::hash(&body).to_le_bytes(), &body].concat();
    let build = |bytes: &[u8]| Binary::read(bytes)?.build(&Options::default());
    let Ok(program) = build(input).or_else(|_| build(&mended)) else { return false };
    let again = build(&program.binary().unwrap()).unwrap_or_else(|error| panic!("its own binary is refused: {error}"));
    assert_eq!(again.module().kernels.len(), program.module().kernels.len());
    true
}

/// The input is given as two rule files, whose last combination must be the last rule twice.
pub fn rules(input: &[u8]) -> bool {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let Ok(once) = Rules::read(&[file.path().into()]) else { return false };
    let twice = Rules::read(&[file.path().into(), file.path().into()]).unwrap();
    let last = |rules: &Rules| rules.list(rules.count() - 1..rules.count()).steps;
    assert_eq!((twice.count(), last(&twice)), (once.count().pow(2), last(&once).repeat(2)));
    true
}

//! Tests of the preprocessor, its printer, literals and diagnostics.
//!
//! A file in `cases/` holds sections that start with `=== what is tested`. Each has an input, a line `---`, and then
//! either the tokens that it gives or `error: ` and words of its first error.

mod warnings;

use abreast_source::literal::{self, Number};
use abreast_source::{Config, Diagnostics, Dialect, Sources, Token, TokenKind, decode, preprocess, print_tokens};

const FILES: [(&str, &str); 8] = [
    ("lib/guarded.h", "// a comment\n#ifndef GUARDED\n#define GUARDED\nguarded\n#endif\n"),
    ("lib/half-guarded.h", "#ifndef HALF\n#define HALF\nfirst\n#else\nlater\n#endif\n"),
    ("lib/tail.h", "#ifndef TAIL\n#define TAIL\n#endif\ntail"),
    ("lib/once.h", "#pragma once\nonce __FILE__"),
    ("lib/outer.h", "#include \"once.h\"\n"),
    ("lib/self.h", "#include \"self.h\"\n#include \"self.h\"\n"),
    ("lib/größe.h", "\u{feff}size\r\n"),
    ("lib/faulty.h", "#define INNER(x) x @\n#define OUTER INNER(1)\n  OUTER\n"),
];

struct Output {
    sources: Sources,
    tokens: Vec<Token>,
    diagnostics: Diagnostics,
}

fn run_with(text: &str, config: &Config) -> Output {
    let (mut sources, mut diagnostics) = (Sources::new(), Diagnostics::new());
    let mut read = |path: &str| {
        let found = FILES.iter().find(|(name, _)| *name == path.replace("lib/../", ""));
        found.map(|(_, text)| text.as_bytes().to_vec()).ok_or(std::io::ErrorKind::NotFound.into())
    };
    let file = sources.add("main.c", text);
    let tokens = preprocess(&mut sources, file, config, &mut read, &mut diagnostics);
    Output { sources, tokens, diagnostics }
}

fn run(text: &str) -> Output {
    let defines = ["FOLDER=lib", "QUOTE(x)=#x", "EXPAND_AND_QUOTE(x)=QUOTE(x)", "ONE", "GONE"].map(String::from);
    run_with(
        text,
        &Config { defines: &defines, undefines: &["GONE".into()], include_dirs: &["lib".into()], ..Config::default() },
    )
}

impl Output {
    fn words(&self) -> Vec<(TokenKind, &str)> {
        assert!(!self.diagnostics.has_errors(), "{}", self.log());
        self.tokens.iter().map(|token| (token.kind, token.text(&self.sources))).collect()
    }

    fn log(&self) -> String {
        self.diagnostics.render(&self.sources)
    }

    /// The file and line of each token outside pragmas.
    fn lines(&self) -> Vec<(&str, u32)> {
        let mut inside = false;
        let outside = self.tokens[..self.tokens.len() - 1].iter().filter(|token| {
            let was_inside = inside;
            inside = token.kind == TokenKind::Pragma || (inside && token.kind != TokenKind::PragmaEnd);
            !was_inside
        });
        outside.map(|token| self.sources.location(token.span).map(|at| (at.file, at.line)).unwrap()).collect()
    }

    fn assert_reads_back(&self) {
        let text = print_tokens(&self.sources, &self.tokens);
        let again = run_with(&text, &Config::default());
        assert_eq!((again.words(), again.lines()), (self.words(), self.lines()), "{text}");
    }
}

/// The input and expected output of every case.
fn cases() -> Vec<(&'static str, &'static str)> {
    let files =
        [include_str!("cases/macros.txt"), include_str!("cases/directives.txt"), include_str!("cases/errors.txt")];
    let sections = files.into_iter().flat_map(|file| file.split("=== ").skip(1));
    sections.map(|section| section.split_once('\n').unwrap().1.split_once("---\n").unwrap()).collect()
}

#[test]
fn cases_give_their_tokens_or_errors() {
    for (input, expected) in cases() {
        let output = run(input);
        match expected.strip_prefix("error: ") {
            Some(words) => assert!(
                output.log().lines().next().is_some_and(|line| line.contains(words.trim())),
                "{input}{}",
                output.log()
            ),
            None => {
                assert_eq!(output.words(), run_with(expected, &Config::default()).words(), "{input}");
                output.assert_reads_back();
            }
        }
    }
}

#[test]
fn files_as_people_save_them_give_the_clean_result() {
    let clean = "#define SUM(a, b) \\\n    a + b // note\nSUM(x,\ny) __LINE__ lo\\\nng\n";
    let with_note = |note: &[u8]| clean.split("note").map(str::as_bytes).collect::<Vec<_>>().join(note);
    let utf_16 =
        |bytes: fn(u16) -> [u8; 2]| -> Vec<u8> { format!("\u{feff}{clean}").encode_utf16().flat_map(bytes).collect() };
    let variants: [Vec<u8>; 11] = [
        format!("\u{feff}{clean}").into(),
        utf_16(u16::to_le_bytes),
        utf_16(u16::to_be_bytes),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        clean.replace("\\\n", "\\ \t\n").into(),
        clean.replace("    ", "\x0c\u{a0}").into(),
        clean.trim_end().into(),
        format!("{clean}\0").into(),
        with_note(b"gr\xf6\xdfe"),
        with_note(b"\x88\xea\x97\x97\x95\x5c"),
    ];
    let expected = run(clean);
    assert_eq!(expected.words(), run("x + y 4 long").words());
    for bytes in variants {
        let output = run(&decode(&bytes));
        assert_eq!((output.words(), output.lines()), (expected.words(), expected.lines()), "{}", bytes.escape_ascii());
    }
    assert!(run(&decode(b"gr\xf6\xdfe")).log().contains("save the file as UTF-8"));
    assert!(run(&decode(&utf_16(u16::to_le_bytes)[2..])).log().contains("UTF-16 with a byte order mark"));
}

#[test]
fn literals_keep_their_bytes_when_they_are_read_and_printed() {
    let stand_in = "\u{10ffe9}".as_bytes();
    for (written, meant) in
        [(&b"gr\xf6\xdf7"[..], &b"gr\xf6\xdf7"[..]), (b"\\\xe9\\\\\xe9", b"\xe9\\\xe9"), (stand_in, stand_in)]
    {
        let first = run(&decode(&[b"\"", written, b"\""].concat()));
        let again = run(&decode(print_tokens(&first.sources, &first.tokens).as_bytes()));
        for output in [first, again] {
            assert_eq!(literal::bytes(output.words()[0].1).unwrap(), meant);
        }
    }
    assert_eq!(literal::character(&decode(b"'\xe9'")), Ok(-23));
}

#[test]
fn macros_on_demand_act_as_if_they_were_defined_first() {
    let table = abreast_source::MacroTable::new("_A 1\n_B (-_C)\n_C long int\n_D\n_E 5\n_F 6\n");
    let config = Config { on_demand: Some(&table), ..Config::default() };
    let text = "#define JOIN(a, b) a##b\n#undef _E\n#ifdef _F\n_B JOIN(_, A) _D _E _G\n#endif";
    assert_eq!(run_with(text, &config).words(), run("(-long int) 1 _E _G").words());
}

#[test]
fn hlsl_has_its_own_tokens_and_paths() {
    let output =
        run_with("#include \"lib\\tail.h\"\n::a>>=1.#INFf", &Config { dialect: Dialect::Hlsl, ..Config::default() });
    assert_eq!(
        output.words().iter().map(|(_, text)| *text).collect::<Vec<_>>(),
        ["tail", "::", "a", ">>=", "1.#INFf", ""]
    );
    assert_eq!(output.tokens[3].after_greater().unwrap().kind, TokenKind::GreaterEqual);
}

#[test]
fn arguments_can_be_expanded_before_they_are_pasted() {
    let config = Config { expands_before_pasting: true, ..Config::default() };
    let output = run_with("#define SLOT 3\n#define JOIN(a, b) a##b\nJOIN(t, SLOT)", &config);
    assert_eq!(output.words()[0].1, "t3");
}

#[test]
fn included_files_are_listed_once() {
    let output = run("#include <outer.h>\n#include <tail.h>\n#include \"lib/../lib/tail.h\"\n");
    assert_eq!(output.sources.included_files(), ["lib/outer.h", "lib/once.h", "lib/tail.h"]);
}

#[test]
fn a_diagnostic_shows_its_trail() {
    assert_eq!(run("\n#include <faulty.h>\n").log(), include_str!("cases/trail.txt"));
}

#[test]
fn limits_are_refused() {
    let doubling = |body: &str| {
        (0..60).map(|i| format!("#define M{}(x) {}\n", i + 1, body.replace('@', &format!("M{i}")))).collect::<String>()
    };
    let programs = [
        (doubling("@(x) @(x)") + "#define M0(x)\nM60(a)", "expand to more than"),
        (doubling("@(x x)") + "#define M0(x) x\nM60(a)", "expand to more than"),
        (doubling("@(x##x)") + "#define M0(x) x\nM60(a)", "expand to more than"),
        (doubling("@(x) @(x)") + &format!("#define M0(x) 0.{}\nM12(a)", "1".repeat(50_000)), "expand to more than"),
        (doubling("@(x) @(x)") + "#define M0(x) __LINE__\nM60(a)", "expand to more than"),
        (format!("#define F(x) x\n{}{}", "F(".repeat(3000), ")".repeat(3000)), "nested more than 1024"),
        (format!("#if {}1\n#endif", "(-".repeat(3000)), "nested more than 1024"),
    ];
    let check = move || programs.iter().for_each(|(text, words)| assert!(run(text).log().contains(words), "{text}"));
    std::thread::Builder::new().stack_size(16 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn an_endless_file_is_refused() {
    let error = abreast_source::read_limited(std::io::repeat(0)).unwrap_err();
    assert_eq!(error.to_string(), "it is larger than 256 MiB");
}

#[test]
fn a_message_that_quotes_a_long_token_is_cut() {
    assert!(run(&format!("#error {}", "é".repeat(100_000))).log().len() < 3000);
}

#[test]
fn chains_of_macros_and_conditionals_are_not_nesting() {
    let chain: String = (0..50_000).map(|i| format!("#define M{} M{i} + 1\n#if 1\n", i + 1)).collect();
    assert_eq!(run(&format!("{chain}#if M50000 == 50000\nyes\n{}", "#endif\n".repeat(50_001))).words()[0].1, "yes");
}

#[test]
fn floats_round_once() {
    let float = |text| match literal::number(text) {
        Ok((Number::Float { double, single }, _)) => (double, single),
        other => panic!("{other:?}"),
    };
    assert_eq!(float("0x1.000001p0").1, 1.0);
    assert_eq!(float("0x1.00000100000000000000001p0"), (1.0 + 2f64.powi(-24), 1.0 + f32::EPSILON));
    assert_eq!(float("1.00000005960464477539062500001").1, 1.0 + f32::EPSILON);
    assert_eq!(float("0x1.ffffffp127").1, f32::INFINITY);
    assert_eq!((float("0x1p-150").1, float("0x1.1p-150").1.to_bits(), float("0x.8p-1073").0.to_bits()), (0.0, 1, 1));
    assert_eq!((float("0x1p99999999999999999999").0, float("0x1p-99999999999999999999").0), (f64::INFINITY, 0.0));
}

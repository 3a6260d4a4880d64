//! `abreast-audit rules`.

use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;

use crate::{Folder, devices, hex_list, model};

const SHIPPED_RULES: &str = "/usr/share/hashcat/rules";

fn random_byte(random: &mut Rng) -> u8 {
    // A small alphabet makes the functions that look for a byte find it.
    if random.u8(..8) == 0 { random.u8(11..) } else { random.choice(*b"aAbzZ@[`{ -1").unwrap() }
}

/// A rule's text, and its steps.
fn random_rule(random: &mut Rng, length: usize) -> (String, Vec<(u8, [u8; 2])>) {
    let functions: Vec<_> = model::FUNCTIONS.split_whitespace().map(str::as_bytes).collect();
    let (mut text, mut steps) = (String::new(), Vec::new());
    for _ in 0..length {
        let (&name, kinds) = random.choice(&functions).unwrap().split_first().unwrap();
        let mut operands = [0; 2];
        text.push(name as char);
        for (kind, operand) in kinds.iter().zip(&mut operands) {
            let most = if random.bool() { 5 } else { 36 };
            *operand = if *kind == b'N' { random.u8(..most) } else { random_byte(random) };
            match (kind, *operand) {
                (b'N', number) => text.push(char::from_digit(number.into(), 36).unwrap().to_ascii_uppercase()),
                (_, byte @ (b' '..=b'[' | b']'..=b'~')) if random.bool() => text.push(byte as char),
                (_, byte) => text += &format!("\\x{byte:02x}"),
            }
        }
        text += if random.bool() { " " } else { "" };
        steps.push((name, operands));
    }
    (text + "\n", steps)
}

fn random_words(random: &mut Rng, lengths: &[usize]) -> Vec<Vec<u8>> {
    lengths.iter().map(|&length| (0..length).map(|_| random_byte(random)).collect()).collect()
}

#[test]
fn random_rules_match_the_model() {
    let random = &mut Rng::with_seed(7);
    let words = random_words(random, &[0, 1, 2, 3, 4, 5, 7, 8, 12, 17, 31, 36, 85, 127, 128, 230, 254, 255, 256]);
    let rules: Vec<_> = (0..1500).map(|index| random_rule(random, [1, 1, 2, 6][index % 4])).collect();
    let text: String = rules.iter().map(|(text, _)| text.as_str()).collect();
    let folder = Folder::with(&[("words", &hex_list(&words)), ("rules", text.as_bytes())]);
    for device in devices() {
        let output = folder.run(&format!("rules words -r rules --device {device}"), 0).0;
        let mut rest = &output[..];
        for (word, (text, steps)) in words.iter().flat_map(|word| rules.iter().map(move |rule| (word, rule))) {
            let mut expected = steps.iter().fold(word.clone(), |word, step| model::apply(step.0, step.1, word));
            expected.push(b'\n');
            let actual = rest.split_off(..expected.len().min(rest.len())).unwrap().escape_ascii().to_string();
            assert_eq!(actual, expected.escape_ascii().to_string(), "{device}: {text} on {}", word.escape_ascii());
        }
        assert!(rest.is_empty());
    }
}

/// Checks the candidates of some words with the rule files that `options` names.
///
/// hashcat gets one word at a time, because 6.2.6's `--stdout` mixes the next word's bytes into what `d` and `f` append.
/// It runs only once at a time for each `session`.
fn assert_same_as_hashcat(folder: &Folder, session: &str, words: &[Vec<u8>], options: &str) {
    for word in words.chunks(1) {
        std::fs::write(folder.path("word"), hex_list(word)).unwrap();
        let mut hashcat = Command::new("hashcat");
        hashcat.args(["--stdout", "--session", session, "-o", "theirs", "word"]).args(options.split_whitespace());
        let hashcat = hashcat.current_dir(folder.path("")).output().expect("hashcat is installed");
        assert!(hashcat.status.success(), "{hashcat:?}");
    }
    std::fs::write(folder.path("words"), hex_list(words)).unwrap();
    let (ours, theirs) =
        (folder.run(&format!("rules words {options}"), 0).0, std::fs::read(folder.path("theirs")).unwrap());
    let [our_lines, their_lines] = [&ours, &theirs].map(|text| text.split(|&byte| byte == b'\n'));
    if let Some((line, (ours, theirs))) =
        our_lines.zip(their_lines).enumerate().find(|(_, (ours, theirs))| ours != theirs)
    {
        panic!("candidate {line} is `{}`, and hashcat's `{}`", ours.escape_ascii(), theirs.escape_ascii());
    }
    assert_eq!(ours.len(), theirs.len());
}

fn rule_files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).expect("hashcat's rules are installed").map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { rule_files(&path) } else { vec![path] }).collect()
}

#[test]
fn every_rule_that_hashcat_ships_gives_its_candidates() {
    let files = rule_files(Path::new(SHIPPED_RULES));
    assert!(files.len() > 20, "{files:?}");
    let rules: Vec<u8> = files.iter().flat_map(|path| [std::fs::read(path).unwrap(), vec![b'\n']]).flatten().collect();
    let words = ["a", "p@ssW0rd", "Correct horse-battery staple 1234567890!"].map(Vec::from);
    assert_same_as_hashcat(&Folder::with(&[("rules", &rules)]), "abreast-shipped", &words, "-r rules");
}

#[test]
fn combined_random_rules_give_hashcats_candidates() {
    let random = &mut Rng::with_seed(8);
    let words = random_words(random, &[0, 2, 9, 40, 128, 255]);
    let [first, second] = [300, 5].map(|count| (0..count).map(|_| random_rule(random, 2).0).collect::<String>());
    let folder = Folder::with(&[("first", first.as_bytes()), ("second", second.as_bytes())]);
    assert_same_as_hashcat(&folder, "abreast-combined", &words, "-r first -r second");
}

#[test]
fn invalid_rules_get_warnings_and_the_rest_go_on() {
    let rules = format!("# comment\n\nu\nTa\n$\n<5\n{}\n$ \n", ":".repeat(32));
    let folder = Folder::with(&[("words", b"ab\n"), ("r", rules.as_bytes()), ("bad", b"?\n")]);
    let (output, warnings) = folder.run("rules words -r r", 0);
    assert_eq!(output, b"AB\nab \n");
    let places: Vec<_> = warnings.lines().map(|line| line.split_once(": warning: ").unwrap().0).collect();
    assert_eq!(places, ["r:4", "r:5", "r:6", "r:7"]);
    assert!(folder.run("rules words -r bad", 1).1.contains("`bad` has no valid rule"));
    assert!(folder.run("rules missing -r r", 1).1.contains("cannot read `missing`"));
    folder.run("rules words", 2);
}

#[test]
fn files_as_editors_save_them_give_the_same_candidates() {
    let (words, rules) = ("one\n\ncafé\n$HEX[4142]\n$HEX[4]\n", "$1\nr r\n");
    let variants: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| text.trim_end().into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for save in variants {
        let folder = Folder::with(&[("words", &save(words)), ("rules", &save(rules))]);
        assert_eq!(folder.text("rules words -r rules"), "one1\none\n1\n\ncafé1\ncafé\nAB1\nAB\n$HEX[4]1\n$HEX[4]\n");
    }
}

#[test]
fn long_words_are_left_out_and_shares_cover_the_list() {
    let words = [b"a\n".as_slice(), &[b'x'; 257], b"\n\xff\n", &[b'y'; 9000], b"\nb\n"].concat();
    let folder = Folder::with(&[("words", &words), ("rules", b":")]);
    let (output, warnings) = folder.run("rules words -r rules", 0);
    assert_eq!(output, b"a\n\xff\nb\n");
    assert!(warnings.contains("words:2: warning") && warnings.contains("words:4: warning"), "{warnings}");
    let shares = ["--limit 2", "--skip 2 --limit 2", "--skip 4", "--skip 9"];
    assert_eq!(shares.map(|share| folder.run(&format!("rules words -r rules {share}"), 0).0).concat(), output);
}

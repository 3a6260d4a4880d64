//! `abreast-audit check`.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::Folder;

/// libcrypt's hash of each password with its setting, by way of Perl.
pub fn crypt(pairs: &[(&[u8], &str)]) -> Vec<String> {
    let mut perl = Command::new("perl");
    perl.args(["-le", "print crypt(pack('H*', shift), shift) while @ARGV", "--"]);
    perl.args(pairs.iter().flat_map(|(password, setting)| [hex::encode(password), setting.to_string()]));
    let hashes = String::from_utf8(perl.output().expect("Perl is installed").stdout).unwrap();
    assert_eq!(hashes.lines().filter(|hash| hash.starts_with('$')).count(), pairs.len(), "{hashes}");
    hashes.lines().map(String::from).collect()
}

/// A shadow file, and the hashes of its two weak passwords.
fn shadow() -> (Folder, [String; 2]) {
    let hashes = crypt(&[
        (b"Winter1", "$6$rounds=1000$a"),
        (b"no one guesses this", "$6$rounds=1000$b"),
        (b"a:b", "$6$rounds=1000$b"),
    ]);
    let [weak, strong, bare] = &hashes[..] else { unreachable!() };
    let (cut, rest) = (&weak[..50], ":19000:0:99999:7:::");
    let text = format!(
        "\u{feff}ann:{weak}{rest}\r\nbob:{strong}{rest}\n\n{bare}\ndaemon:*{rest}\ncat:!{weak}{rest}\n\
         dan:$gy$j9T$salt$digest{rest}\neve:{cut}{rest}\nguest:{rest}\ntwin:{weak}{rest}\n"
    );
    let folder = Folder::with(&[("shadow", text.as_bytes()), ("words", b"a:b\nwinter\n"), ("rules", b":\nc $1\nc $1")]);
    (folder, [weak.clone(), bare.clone()])
}

#[test]
fn the_report_accounts_for_every_line() {
    let (folder, [weak, bare]) = shadow();
    let (output, messages) = folder.run("check shadow words -r rules", 0);
    assert_eq!(String::from_utf8(output).unwrap(), format!("ann:{weak}:Winter1\n{bare}:a:b\ntwin:{weak}:Winter1\n"));
    let summary =
        "4 checked, 3 weak. Not checked: 2 locked, 1 in an unsupported scheme, 1 invalid, 1 with no password.";
    for part in ["shadow:7: warning", "shadow:8: warning", "shadow:9: warning", summary] {
        assert!(messages.contains(part), "{messages}");
    }
    assert_eq!(folder.text("check shadow words -r rules --skip 2"), "");
}

#[test]
fn json_and_hidden_passwords() {
    let (folder, [weak, _]) = shadow();
    let report: Value = folder.text("check shadow words -r rules --json").parse().unwrap();
    assert_eq!(report["weak"][0], json!({"line": 1, "user": "ann", "hash": weak, "password": "Winter1"}));
    assert_eq!(report["unchecked"][2], json!({"line": 7, "user": "dan", "reason": "unsupported"}));
    assert_eq!([&report["summary"]["weak"], &report["summary"]["candidates"]], [3, 6]);

    assert_eq!(folder.text("check shadow words -r rules --hide-passwords"), "ann\nshadow:4\ntwin\n");
    let report: Value = folder.text("check shadow words -r rules --hide-passwords --json").parse().unwrap();
    assert_eq!(report["weak"][0], json!({"line": 1, "user": "ann"}));
}

#[test]
fn a_file_with_no_usable_hash_is_an_error() {
    for hashes in ["", "root:*:1:::\n", "root:x:0:0::/root:/bin/sh\n", "$6$rounds=$s$d\n"] {
        let folder = Folder::with(&[("hashes", hashes.as_bytes()), ("words", b"a\n")]);
        assert!(folder.run("check hashes words", 1).1.contains("`hashes` has no usable"));
    }
}

#[test]
fn lines_that_end_in_a_carriage_return_alone_are_refused() {
    let (folder, [weak, _]) = shadow();
    std::fs::write(folder.path("old"), "c\rl\r").unwrap();
    std::fs::write(folder.path("mixed"), format!("ann:{weak}:::\nbob:{weak}:::\rcat:{weak}:::\n")).unwrap();
    for (line, place) in [("shadow old", "old:1"), ("shadow words -r old", "old:1"), ("mixed words", "mixed:2")] {
        let messages = folder.run(&format!("check {line}"), 1).1;
        assert!(messages.contains(&format!("{place}: a line ends in a carriage return alone")), "{messages}");
    }
}

#[test]
fn an_audit_without_words_says_so() {
    assert!(shadow().0.run("check shadow /dev/null", 0).1.contains("`/dev/null` gave no word to try"));
}

#[test]
fn an_interrupted_audit_resumes() {
    // The first batch is no larger than this list, and the audit then waits on its open input until it is ended.
    let words: String = (0..600).map(|number| format!("word{number}\n")).collect();
    let hashes = crypt(&[(b"word1", "$6$rounds=1000$s"), (b"last", "$6$rounds=1000$s")]);
    let all = format!("{words}last\n");
    let folder = Folder::with(&[
        ("hashes", hashes.join("\n").as_bytes()),
        ("words", all.as_bytes()),
        ("other", all.replace("word2\n", "").as_bytes()),
        ("future", br#"{"restore_version": 3}"#),
    ]);
    let mut command = folder.command("check hashes - --restore state");
    let mut child = command.env("ABREAST_THREADS", "1").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    child.stdin.as_ref().unwrap().write_all(words.as_bytes()).unwrap();
    let has_progress = |_| {
        std::thread::sleep(Duration::from_millis(50));
        let state = std::fs::read_to_string(folder.path("state")).unwrap_or("null".into());
        state.parse::<Value>().unwrap()["schemes"]["sha512crypt"]["words"].as_u64() > Some(0)
    };
    let has_progress = (0..2400).any(has_progress);
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(has_progress);
    assert_eq!(std::fs::metadata(folder.path("state")).unwrap().permissions().mode() & 0o777, 0o600);

    for (line, message) in [
        ("check hashes other --restore state", "the wordlist or the rules have changed"),
        ("check hashes words --restore state --skip 1", "the hashes or the options have changed"),
        ("check hashes words --restore future", "it has format 3"),
        ("check hashes words --restore other", "it is not a restore file"),
    ] {
        assert!(folder.run(line, 1).1.contains(message), "{line}");
    }
    let (output, messages) = folder.run("check hashes words --restore state", 0);
    assert_eq!(String::from_utf8(output).unwrap(), format!("{}:word1\n{}:last\n", hashes[0], hashes[1]));
    assert!(messages.contains("Resuming after") && messages.contains("Candidates: 601,"), "{messages}");
    assert!(!folder.path("state").exists());
}

#[test]
fn a_restore_file_of_version_1_resumes() {
    let words: String = (0..200_000).map(|number| format!("word{number}\n")).collect();
    let folder = Folder::with(&[
        ("shadow", include_bytes!("released/shadow")),
        ("state", include_bytes!("released/restore-v1.json")),
        ("words", words.as_bytes()),
    ]);
    let (output, messages) = folder.run("check shadow words --restore state", 0);
    let output = String::from_utf8(output).unwrap();
    assert_eq!(output.lines().flat_map(|line| line.rsplit(':').next()).collect::<Vec<_>>(), ["word7", "word199990"]);
    assert!(messages.contains("Resuming after 51200 words"), "{messages}");
}

/// What a packer makes of some bytes.
pub fn packed(packer: &str, bytes: &[u8]) -> Vec<u8> {
    let mut child = Command::new(packer).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(bytes).unwrap();
    child.wait_with_output().unwrap().stdout
}

#[test]
fn a_wordlist_that_cannot_be_read_whole_is_refused() {
    let (folder, _) = shadow();
    let whole = packed("gzip", b"spring\nsummer\n");
    for (bytes, message) in [
        (&whole[..whole.len() - 9], "cannot read `list`"),
        (b"\xfd7zXZ\0\0\x04", "packed with xz"),
        (b"BZh91AY&SY\x01", "packed with bzip2"),
        (&packed("gzip", b"words.txt\0\0\0ustar\nWinter1\n"), "list:1: this is not text"),
        (b"a\0:\0b\0\n\0", "save it as UTF-8"),
    ] {
        std::fs::write(folder.path("list"), bytes).unwrap();
        let messages = folder.run("check shadow list", 1).1;
        assert!(messages.contains(message), "{messages}");
    }
}

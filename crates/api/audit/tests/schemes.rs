//! Each scheme against libcrypt, and files that mix them.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use crate::check::{crypt, packed};
use crate::{Folder, devices, hex_list};

/// Checks that a device finds a password of each length with each of the settings.
fn assert_finds_all(device: &str, lengths: impl Iterator<Item = usize>, settings: &[impl AsRef<str>]) {
    let random = &mut fastrand::Rng::with_seed(6);
    let words: Vec<Vec<u8>> = lengths.map(|length| (0..length).map(|_| random.u8(1..)).collect()).collect();
    let pairs: Vec<_> =
        words.iter().flat_map(|word| settings.iter().map(|setting| (&word[..], setting.as_ref()))).collect();
    let hashes = crypt(&pairs);
    let folder = Folder::with(&[("hashes", hashes.join("\n").as_bytes()), ("words", &hex_list(&words))]);
    let output = folder.text(&format!("check hashes words --device {device}"));
    for (hash, (word, _)) in hashes.iter().zip(pairs) {
        let found = output.lines().find_map(|line| line.strip_prefix(hash)?.strip_prefix(':'));
        let found = found.unwrap_or_else(|| panic!("{device} misses {hash}, of {} bytes", word.len()));
        assert!(found.as_bytes() == word || found == format!("$HEX[{}]", hex::encode(word)), "{found}");
    }
}

const KERNEL_SETTINGS: [&str; 3] =
    ["$1$8letters", "$5$rounds=1000$sixteen.letters/", "$6$rounds=1000$sixteen.letters/"];

/// The interpreter takes all the lengths only in the ignored test below.
#[test]
fn every_password_length_hashes_as_in_libcrypt() {
    for device in devices().filter(|&device| device != "interp") {
        assert_finds_all(device, 0..=256, &KERNEL_SETTINGS[..1]);
        // Each length costs a gang of its own, and the layouts repeat after a block.
        assert_finds_all(device, (0..=128).chain([255, 256]), &KERNEL_SETTINGS[1..]);
    }
}

#[test]
fn the_interpreter_hashes_as_libcrypt_does() {
    KERNEL_SETTINGS.iter().for_each(|setting| assert_finds_all("interp", [0, 11, 67].into_iter(), &[setting]));
}

#[test]
#[ignore = "takes minutes"]
fn every_password_length_hashes_as_in_libcrypt_on_the_interpreter() {
    assert_finds_all("interp", 0..=256, &KERNEL_SETTINGS);
}

#[test]
fn every_salt_length_and_other_rounds_hash_as_in_libcrypt() {
    let mut settings = vec!["$5$usual$".to_owned(), "$6$usual$".into(), "$6$rounds=6543$more$".into()];
    for length in 0..=16 {
        let (rounds, salt) = (1000 + length, &"abcdefghijklmnop"[..length]);
        settings.extend([5, 6].map(|scheme| format!("${scheme}$rounds={rounds}${salt}$")));
        settings.extend((length <= 8).then(|| format!("$1${salt}$")));
    }
    devices()
        .filter(|&device| device != "interp")
        .for_each(|device| assert_finds_all(device, [5, 17].into_iter(), &settings));
}

#[test]
fn bcrypt_and_yescrypt_hash_as_in_libcrypt() {
    let settings = [
        "$2a$04$abcdefghijklmnopqrstuu",
        "$2b$05$0123456789012345678901",
        "$2y$04$......................",
        "$y$j65$saltsaltsalt",
        "$y$j75/.$saltsalt",
        "$y$j65.0$salt",
        "$y$/65$",
    ];
    assert_finds_all("cpu", [0, 1, 71, 72, 73, 256].into_iter(), &settings);
}

/// One weak account in each scheme, the dearest first, and the lines that they should give.
fn mixed() -> (String, String) {
    let settings = ["$y$j9T$saltsaltsalt", "$2b$05$abcdefghijklmnopqrstuu", "$6$six", "$5$five", "$1$one"];
    let hashes = crypt(&settings.map(|setting| (&b"Winter1"[..], setting)));
    let shadow = hashes.iter().map(|hash| format!("user:{hash}:20000:0:99999:7:::\n")).collect();
    (shadow, hashes.iter().rev().map(|hash| format!("user:{hash}:Winter1\n")).collect())
}

#[test]
fn a_mixed_file_is_checked_from_the_cheapest_scheme_on() {
    let (shadow, found) = mixed();
    let words = [packed("gzip", b"spring\r\n"), packed("gzip", b"winter\r\n")].concat();
    let folder = Folder::with(&[("shadow", shadow.as_bytes()), ("words.gz", &words), ("rules", b":\nc $1\n")]);
    let (output, messages) = folder.run("check shadow words.gz -r rules", 0);
    assert_eq!(String::from_utf8(output).unwrap(), found);
    for name in ["md5crypt", "sha256crypt", "sha512crypt", "bcrypt", "yescrypt"] {
        let is_forecast =
            |line: &str| line.starts_with(name) && line.contains("hashes a second") && line.ends_with("left");
        assert!(messages.lines().any(is_forecast), "{messages}");
        assert!(messages.contains(&format!("{name}: 1 checked, 1 weak; 4 candidates, at ")), "{messages}");
    }

    let mut command = folder.command("check shadow - -r rules --json");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(&words).unwrap();
    let report: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!([&report["version"], &report["summary"]["weak"], &report["summary"]["candidates"]], [1, 5, 4]);
    assert_eq!(report["schemes"][4]["name"], "yescrypt");
}

#[test]
fn a_mixed_audit_resumes_within_its_last_scheme() {
    let bcrypt = "$2b$06$abcdefghijklmnopqrstuu";
    let hashes = crypt(&[(b"word299", bcrypt), (b"word1", "$1$one"), (b"not there", "$1$one")]);
    let words: String = (0..300).map(|number| format!("word{number}\n")).collect();
    let folder = Folder::with(&[("hashes", hashes.join("\n").as_bytes()), ("words", words.as_bytes())]);
    let mut command = folder.command("check hashes words --restore state");
    let mut child = command.env("ABREAST_THREADS", "1").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let state = || std::fs::read_to_string(folder.path("state")).unwrap_or("null".into()).parse::<Value>().unwrap();
    while state()["schemes"]["bcrypt"]["words"].as_u64().unwrap_or(0) == 0 {
        assert!(child.try_wait().unwrap().is_none(), "it ended before it was seen to save");
        std::thread::sleep(Duration::from_millis(5));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let (output, messages) = folder.run("check hashes words --restore state", 0);
    assert_eq!(String::from_utf8(output).unwrap(), format!("{}:word1\n{}:word299\n", hashes[1], hashes[0]));
    assert!(messages.contains("Resuming after 300 words of md5crypt"), "{messages}");
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2, "only the inputs are left");
}

#[test]
fn an_absurd_cost_is_refused_by_its_line() {
    let cheap = ["$6$rounds=1000$s", "$2b$04$abcdefghijklmnopqrstuu", "$y$j75$salt", "$1$s"];
    let [sha, bcrypt, yescrypt, md5] = &crypt(&cheap.map(|setting| (&b"weak"[..], setting)))[..] else {
        unreachable!()
    };
    let absurd = [
        sha.replace("=1000", "=999999999"),
        bcrypt.replace("$04$", "$31$"),
        yescrypt.replace("j75", "jUT"),
        yescrypt.replace("j75", "j9T/zzzzzz"),
        yescrypt.replace("j75", "/9T.rz"),
    ];
    let folder = Folder::with(&[("hashes", format!("{}\n{md5}", absurd.join("\n")).as_bytes()), ("words", b"weak\n")]);
    let (output, messages) = folder.run("check hashes words", 0);
    assert_eq!(String::from_utf8(output).unwrap(), format!("{md5}:weak\n"));
    for line in 1..=absurd.len() {
        assert!(messages.contains(&format!("hashes:{line}: warning: this hash has a cost")), "{messages}");
    }
}

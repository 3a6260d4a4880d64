//! Turns the project's test files into each target's first inputs.

use std::path::{Path, PathBuf};

use abreast_compile::{BinaryKind, Input, Language, NoIncludes, Options};

use crate::compilers::{HEADERS, stated_flags};

/// Each file under a folder of the project, with its path from there.
pub fn files(folder: &str) -> impl Iterator<Item = (PathBuf, Vec<u8>)> + use<> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder);
    let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().map(Result::unwrap);
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(move |entry| (entry.path().strip_prefix(&root).unwrap().into(), std::fs::read(entry.path()).unwrap()))
}

/// The extension and text of each file in the folders that hold tests.
fn test_files() -> impl Iterator<Item = (String, String)> {
    let in_crates = files("crates").filter(|(path, _)| path.iter().any(|part| part == "tests"));
    in_crates
        .chain(files("tests"))
        .chain(files("bench/kernels"))
        .filter_map(|(path, bytes)| Some((path.extension()?.to_str()?.into(), abreast_source::decode(&bytes).into())))
}

fn with_extension(wanted: &str) -> impl Iterator<Item = String> {
    test_files().filter(move |(extension, _)| extension == wanted).map(|(_, text)| text)
}

/// What stands between double quotes in a folder's files.
pub fn quoted_text(folder: &str) -> Vec<u8> {
    let quoted = |bytes: Vec<u8>| bytes.split(|&byte| byte == b'"').skip(1).step_by(2).collect::<Vec<_>>().join(&b' ');
    files(folder).flat_map(|(_, bytes)| quoted(bytes)).collect()
}

pub fn preprocessor() -> Vec<Vec<u8>> {
    let cases = |(_, bytes): (_, Vec<u8>)| -> Vec<Vec<u8>> {
        let text = String::from_utf8_lossy(&bytes);
        text.split("=== ").filter_map(|case| Some(case.split_once('\n')?.1.split_once("---\n")?.0.into())).collect()
    };
    files("crates/core/source/tests/cases").flat_map(cases).collect()
}

pub fn opencl() -> Vec<Vec<u8>> {
    with_extension("cl").map(String::into_bytes).collect()
}

/// A listing of clang's SPIR-V for some of the small kernels, at each level of optimisation in turn.
pub fn spirv() -> Vec<Vec<u8>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let small =
        files("tests/kernels").filter(|(path, text)| path.extension() == Some("cl".as_ref()) && text.len() < 900);
    let listing = |((path, text), level): ((PathBuf, Vec<u8>), &str)| {
        let mut command = std::process::Command::new(root.join("scripts/to-spirv"));
        command.arg(root.join("tests/kernels").join(path)).arg(level);
        let made = command.args(stated_flags(&String::from_utf8_lossy(&text)).split_whitespace()).output().unwrap();
        let words: Vec<u32> = made.stdout.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let line = |words: &[u32]| words.iter().map(|word| format!("{word} ")).collect::<String>() + "\n";
        let (header, mut rest) = words.split_at_checked(5)?;
        let mut listing = line(header);
        while let Some(first) = rest.first() {
            listing += &format!("{} {}", first & 0xffff, line(&rest.split_off(..(first >> 16) as usize)?[1..]));
        }
        Some(listing.into_bytes())
    };
    small.step_by(4).zip(["-O0", "-O2"].into_iter().cycle()).filter_map(listing).collect()
}

/// Each shader, after a command line for each tool.
pub fn hlsl() -> Vec<Vec<u8>> {
    let shaders = test_files().filter(|(extension, _)| Language::of_extension(extension) == Some(Language::Hlsl));
    let seeds = |(extension, text): (String, String)| {
        let stages = [("vert", "vs"), ("frag", "ps"), ("geom", "gs"), ("tesc", "hs"), ("tese", "ds"), ("mesh", "ms")];
        let (stage, profile) = match stages.into_iter().chain([("task", "as")]).find(|stage| stage.0 == extension) {
            Some(stage) => stage,
            None if text.contains("[shader(") => ("comp", "lib"),
            None => ("comp", "cs"),
        };
        let commands = [
            format!("dxc -spirv -T {profile}_6_6 {} -Fo out a.hlsl", stated_flags(&text)),
            format!("glslang -D -V --amb -e main a.{stage}"),
            format!("glslc -x hlsl -fshader-stage={stage} -c a.hlsl"),
        ];
        commands.map(|command| format!("// {command}\n{text}").into_bytes())
    };
    shaders.flat_map(seeds).collect()
}

/// The IR files, and the modules that the front ends make of the small programs.
pub fn ir() -> Vec<Vec<u8>> {
    let made = test_files().filter(|(_, text)| text.len() < 700).filter_map(|(extension, text)| {
        let options = Options { language: Language::of_extension(&extension)?, ..Options::default() };
        let input = Input::new(&extension, &text);
        match options.language {
            Language::OpenCl => {
                Some(abreast_compile::build(input, &options, &mut NoIncludes).ok()?.module().to_string())
            }
            Language::Hlsl => {
                let input = Input { name: &format!("a.{extension}"), ..input };
                abreast_compile::shader::ir_text(input, &options, &mut NoIncludes).ok()
            }
        }
    });
    with_extension("ir").chain(made).map(String::into_bytes).collect()
}

/// The binary of each small program, and the same as fields.
pub fn binary() -> Vec<Vec<u8>> {
    let seeds = |text: String| {
        let input = Input { name: "a.cl", text: &text, headers: &HEADERS };
        let options = Options { flags: stated_flags(&text).into(), ..Options::default() };
        let object = abreast_compile::compile(input, &options, &mut NoIncludes).ok()?;
        let preprocessed = abreast_compile::preprocessed_text(input, &options, &mut NoIncludes).ok()?;
        let fields =
            format!("a.cl\0{}\0{preprocessed}\0b.cl\0-cl-mad-enable\0int other(void) {{ return 1; }}", options.flags);
        Some([object.binary(BinaryKind::Executable), fields.into_bytes()])
    };
    with_extension("cl").filter(|text| text.len() < 700).filter_map(seeds).flatten().collect()
}

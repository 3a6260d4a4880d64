//! Parses hashcat's rule files into the steps that `kernels/rules.cl` applies.

use std::path::{Path, PathBuf};

use crate::Result;
use crate::lines::Lines;

/// The most functions in one line, as in hashcat.
const MOST_STEPS: usize = 31;

#[derive(Clone, Copy)]
enum Operand {
    /// `0` to `9`, then `A` to `Z`.
    Number,
    /// Any byte, or `\xNN`.
    Byte,
}

/// The functions, by their operands.
const FUNCTIONS: &[(&[u8], &[Operand])] = &[
    (b":lucCtrdf{}[]qkKE", &[]),
    (b"TpD'zZLR+-.,yY", &[Operand::Number]),
    (b"$^@e", &[Operand::Byte]),
    (b"xO*", &[Operand::Number, Operand::Number]),
    (b"io3", &[Operand::Number, Operand::Byte]),
    (b"s", &[Operand::Byte, Operand::Byte]),
];

/// Every way to take one rule from each of some files.
#[derive(Clone, Hash)]
pub struct Rules {
    files: Vec<RuleList>,
    count: u64,
}

/// Rules end to end.
#[derive(Clone, Hash)]
pub struct RuleList {
    /// Each function, with its operands in the bytes above it.
    pub steps: Vec<u32>,
    /// Where each rule starts, and where the last ends.
    pub starts: Vec<u32>,
}

impl RuleList {
    fn new() -> Self {
        Self { steps: Vec::new(), starts: vec![0] }
    }

    fn len(&self) -> u64 {
        self.starts.len() as u64 - 1
    }

    fn end_rule(&mut self) {
        self.starts.push(self.steps.len() as u32);
    }

    fn read(path: &Path) -> Result<Self> {
        let (mut lines, mut list) = (Lines::open(path)?, Self::new());
        while lines.advance()? {
            if lines.line().first().is_none_or(|&first| first == b'#') {
                continue;
            }
            match parse(lines.line()) {
                Ok(steps) => {
                    list.steps.extend(steps);
                    list.end_rule();
                }
                Err(cause) => lines.warn(&format!("{cause}; the rule is left out")),
            }
        }
        if list.len() == 0 {
            return Err(format!("`{}` has no valid rule", path.display()).into());
        }
        Ok(list)
    }
}

impl Rules {
    /// With no file, there is one rule, which changes nothing.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let files = paths.iter().map(|path| RuleList::read(path)).collect::<Result<Vec<_>>>()?;
        let count = files.iter().try_fold(1u64, |count, file| count.checked_mul(file.len()));
        Ok(Self { files, count: count.ok_or("the rule files combine into more than 2^64 rules")? })
    }

    /// The number of combinations.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// Spells out some of the combinations. The first file's rule is applied first, and changes fastest.
    pub fn list(&self, range: std::ops::Range<u64>) -> RuleList {
        let mut list = RuleList::new();
        for mut index in range {
            for file in &self.files {
                let rule = (index % file.len()) as usize;
                list.steps.extend(&file.steps[file.starts[rule] as usize..file.starts[rule + 1] as usize]);
                index /= file.len();
            }
            list.end_rule();
        }
        list
    }
}

fn parse(mut line: &[u8]) -> std::result::Result<Vec<u32>, String> {
    let mut steps = Vec::new();
    while let Some(&function) = line.split_off_first() {
        if function == b' ' {
            continue;
        }
        let name = function.escape_ascii();
        let Some((_, operands)) = FUNCTIONS.iter().find(|(names, _)| names.contains(&function)) else {
            return Err(format!("`{name}` is not a function that a rule file may use"));
        };
        let mut step = [function, 0, 0, 0];
        for (operand, value) in operands.iter().zip(&mut step[1..]) {
            let escaped = line.strip_prefix(b"\\x").and_then(|rest| hex::decode(rest.get(..2)?).ok());
            let (parsed, length) = match (operand, line.first(), escaped.as_deref()) {
                (_, None, _) => return Err(format!("`{name}` lacks an operand")),
                (Operand::Byte, _, Some(&[byte])) => (byte, 4),
                (Operand::Byte, Some(&byte), _) => (byte, 1),
                (Operand::Number, Some(digit @ b'0'..=b'9'), _) => (digit - b'0', 1),
                (Operand::Number, Some(letter @ b'A'..=b'Z'), _) => (letter - b'A' + 10, 1),
                (Operand::Number, Some(other), _) => {
                    return Err(format!("`{name}` takes 0 to 9 or A to Z, not `{}`", other.escape_ascii()));
                }
            };
            (*value, line) = (parsed, &line[length..]);
        }
        steps.push(u32::from_le_bytes(step));
    }
    if steps.len() > MOST_STEPS {
        return Err(format!("a rule has at most {MOST_STEPS} functions"));
    }
    Ok(steps)
}

//! Makes random texts from a grammar.
//!
//! A line `== name` starts a rule, and each line after it is a choice; one that starts with `N*` is N times as likely.
//! In a choice, `$name` is a new text from that rule, `@name` is one text that stays the same throughout, `$#` is a
//! number that no other has, and `~` is nothing, or ends a name. A line that starts with `//` is a comment.

use std::collections::HashMap;

use fastrand::Rng;

/// Below this many levels each rule takes its first choice, which must lead to an end.
const DEEPEST: u32 = 7;

pub struct Grammar {
    /// Each choice is listed as many times as its weight.
    rules: HashMap<&'static str, Vec<&'static str>>,
}

struct Expansion<'a> {
    grammar: &'a Grammar,
    random: &'a mut Rng,
    kept: HashMap<&'static str, String>,
    next_number: u32,
}

impl Grammar {
    pub fn new(text: &'static str) -> Self {
        let rule = |section: &'static str| {
            let mut lines = section.lines().filter(|line| !line.is_empty() && !line.starts_with("//"));
            let name = lines.next().expect("a rule has a name");
            let weighted = |line: &'static str| {
                let stated = line.split_once("* ").and_then(|(weight, choice)| Some((choice, weight.parse().ok()?)));
                let (choice, weight) = stated.unwrap_or((line, 1));
                std::iter::repeat_n(choice, weight)
            };
            (name, lines.flat_map(weighted).collect())
        };
        Self { rules: text.split("\n== ").skip(1).map(rule).collect() }
    }

    pub fn expand(&self, rule: &'static str, random: &mut Rng) -> String {
        Expansion { grammar: self, random, kept: HashMap::new(), next_number: 0 }.rule(rule, 0)
    }
}

impl Expansion<'_> {
    fn rule(&mut self, name: &'static str, depth: u32) -> String {
        let choices = self.grammar.rules.get(name).unwrap_or_else(|| panic!("the grammar has no rule `{name}`"));
        let mut rest = choices[if depth < DEEPEST { self.random.usize(..choices.len()) } else { 0 }];
        let mut text = String::new();
        while let Some(at) = rest.find(['$', '@', '~']) {
            text += &rest[..at];
            let (mark, after) = rest[at..].split_at(1);
            let is_part = |letter: char| mark != "~" && (letter.is_ascii_alphanumeric() || "_#".contains(letter));
            let inner;
            (inner, rest) = after.split_at(after.find(|letter| !is_part(letter)).unwrap_or(after.len()));
            text += &match (mark, inner) {
                ("~", _) => String::new(),
                (_, "#") => self.new_number().to_string(),
                ("$", _) => self.rule(inner, depth + 1),
                _ => self.kept(inner),
            };
        }
        text + rest
    }

    fn new_number(&mut self) -> u32 {
        self.next_number += 1;
        self.next_number
    }

    fn kept(&mut self, name: &'static str) -> String {
        if !self.kept.contains_key(name) {
            let text = self.rule(name, 0);
            self.kept.insert(name, text);
        }
        self.kept[name].clone()
    }
}

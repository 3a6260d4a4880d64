//! Picks out the part of the library's text that some functions need, without parsing the rest.
//!
//! The library is laid out for this. An *item* (a macro, a typedef, a table or a function) starts in the first column,
//! and its other lines start with a space or a brace. Items may come in any order.

use rustc_hash::FxHashMap;

/// The items of some files, by name. Of two with one name, the later counts.
pub(crate) struct Index(FxHashMap<&'static str, &'static str>);

impl Index {
    pub(crate) fn new(files: impl IntoIterator<Item = &'static str>) -> Self {
        let mut items = FxHashMap::with_capacity_and_hasher(400, Default::default());
        for file in files {
            let mut start = 0;
            for (end, _) in file.match_indices('\n') {
                if !file[end + 1..].starts_with([' ', '}']) {
                    let item = &file[start..=end];
                    items.extend(name_of(item).map(|name| (name, item)));
                    start = end + 1;
                }
            }
        }
        Self(items)
    }

    /// Appends the item with this name, after all that it mentions. Each item is given out once.
    pub(crate) fn take(&mut self, name: &str, text: &mut String) {
        let Some(item) = self.0.remove(name) else { return };
        for line in item.lines().filter(|line| !line.trim_start().starts_with("//")) {
            words(line).for_each(|word| self.take(word, text));
        }
        text.push_str(item);
    }
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// `None` for a comment or a blank line.
fn name_of(item: &str) -> Option<&str> {
    match item.as_bytes()[0] {
        b'/' | b'\r' | b'\n' => None,
        b'#' => words(item).nth(1),
        _ => words(&item[..item.find(['(', '[', ';'])?]).next_back(),
    }
}

#[cfg(test)]
mod tests {
    use super::Index;

    #[test]
    fn takes_what_is_mentioned_once_and_first() {
        let file = "// f\nint f(int x) {\n    // unused\n    return g(N) + g(x);\n}\n\nint unused(void) { return 0; }\n\
                    int g(int x) { return x + N; }\n#define N 3\n";
        let (mut index, mut text) = (Index::new([file]), String::new());
        index.take("f", &mut text);
        index.take("g", &mut text);
        let f = "int f(int x) {\n    // unused\n    return g(N) + g(x);\n}\n";
        assert_eq!(text, format!("#define N 3\nint g(int x) {{ return x + N; }}\n{f}"));
    }
}

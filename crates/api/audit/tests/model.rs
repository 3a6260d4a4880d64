//! What each rule function means, said as plainly as possible.

/// Each function, with its operands: `N` for a number and `X` for a byte.
pub const FUNCTIONS: &str = ": l u c C t r d f { } [ ] q k K E TN pN DN 'N zN ZN LN RN +N -N .N ,N yN YN \
    $X ^X @X eX xNN ONN *NN iNX oNX 3NX sXX";

fn toggle(byte: u8) -> u8 {
    if byte.is_ascii_alphabetic() { byte ^ 32 } else { byte }
}

/// The word after one step. A step that does not fit the word, or that grows it to 256 bytes, does nothing.
pub fn apply(function: u8, [x, y]: [u8; 2], word: Vec<u8>) -> Vec<u8> {
    attempt(function, x, y, &word).filter(|new| new.len() <= word.len().max(255)).unwrap_or(word)
}

fn attempt(function: u8, x: u8, y: u8, word: &[u8]) -> Option<Vec<u8>> {
    let (n, m, last) = (usize::from(x), usize::from(y), word.len().wrapping_sub(1));
    let map = |change: &dyn Fn(usize, u8) -> u8| word.iter().enumerate().map(|(at, &byte)| change(at, byte)).collect();
    let set = |at: usize, new: u8| Some([word.get(..at)?, &[new], word.get(at + 1..)?].concat());
    let swap = |a: usize, b: usize| {
        let mut swapped = word.to_vec();
        (swapped[a], swapped[b]) = (*word.get(b)?, *word.get(a)?);
        Some(swapped)
    };
    let capitals = |is_capital: &dyn Fn(usize) -> bool| {
        map(&|at, byte| if is_capital(at) { byte.to_ascii_uppercase() } else { byte.to_ascii_lowercase() })
    };
    let reversed: Vec<u8> = word.iter().rev().copied().collect();
    Some(match function {
        b':' => word.to_vec(),
        b'l' => word.to_ascii_lowercase(),
        b'u' => word.to_ascii_uppercase(),
        b'c' => capitals(&|at| at == 0),
        b'C' => capitals(&|at| at != 0),
        b'E' => capitals(&|at| at == 0 || word[at - 1] == b' '),
        b'e' => capitals(&|at| at == 0 || word[at - 1] == x),
        b't' => map(&|_, byte| toggle(byte)),
        b's' => map(&|_, byte| if byte == x { y } else { byte }),
        b'3' => {
            let at = (0..word.len()).filter(|&at| word[at] == y).nth(n)? + 1;
            set(at, toggle(*word.get(at)?))?
        }
        b'T' => set(n, toggle(*word.get(n)?))?,
        b'o' => set(n, y)?,
        b'L' => set(n, word.get(n)? << 1)?,
        b'R' => set(n, word.get(n)? >> 1)?,
        b'+' => set(n, word.get(n)?.wrapping_add(1))?,
        b'-' => set(n, word.get(n)?.wrapping_sub(1))?,
        b'.' => set(n, *word.get(n + 1)?)?,
        b',' => set(n, *word.get(n.checked_sub(1)?)?)?,
        b'k' => swap(0, 1)?,
        b'K' => swap(last, last.wrapping_sub(1))?,
        b'*' => swap(n, m)?,
        b'r' => reversed,
        b'{' => [word.get(1..)?, &word[..1]].concat(),
        b'}' => [word.get(last..)?, &word[..last]].concat(),
        b'$' => [word, &[x]].concat(),
        b'^' => [&[x], word].concat(),
        b'i' => [word.get(..n)?, &[y], &word[n..]].concat(),
        b'z' => [&word.get(..1)?.repeat(n), word].concat(),
        b'Z' => [word, &word.get(last..)?.repeat(n)].concat(),
        b'y' => [word.get(..n)?, word].concat(),
        b'Y' => [word, &word[word.len().checked_sub(n)?..]].concat(),
        b'd' => word.repeat(2),
        b'p' => word.repeat(n + 1),
        b'f' => [word, &reversed].concat(),
        b'q' => word.iter().flat_map(|&byte| [byte, byte]).collect(),
        b'[' => word.get(1..)?.to_vec(),
        b']' => word.get(..last)?.to_vec(),
        b'D' => [word.get(..n)?, word.get(n + 1..)?].concat(),
        b'O' => [word.get(..n)?, word.get(n + m..)?].concat(),
        b'\'' => word.get(..n)?.to_vec(),
        b'x' => word.get(n).and(word.get(n..n + m))?.to_vec(),
        b'@' => word.iter().copied().filter(|&byte| byte != x).collect(),
        _ => panic!("`{}` is not a function", function as char),
    })
}

//! A kernel's launches: the first, whose sizes the source is written for, and others that differ from it in a few ways.

use fastrand::Rng;

use crate::generator::Generator;
use crate::types::Type;
use crate::{Argument, Grid, Input, Launch};

const LOCAL_SIZES: [&[usize]; 20] = [
    &[1],
    &[1],
    &[2],
    &[3],
    &[4],
    &[7],
    &[8],
    &[16],
    &[24],
    &[32],
    &[64],
    &[100],
    &[1, 1],
    &[8, 8],
    &[5, 3],
    &[16, 2],
    &[1, 8],
    &[4, 4, 2],
    &[3, 2, 3],
    &[2, 1, 2],
];

/// The most work-items in a launch, which keeps the interpreter quick.
const MOST_ITEMS: usize = 260;

/// The launches beside the first. With two, some values are shared by all and some by a pair.
const OTHERS: usize = 2;

/// Enough for a launch to come three times, which is when it may get code of its own, and for a candidate to run.
const SEQUENCE_LENGTH: usize = 8;

/// Compiling takes nearly all the time, so a kernel of more statements than this gets only one or two launches.
const MOST_STATEMENTS: usize = 12;

/// The grid of a first launch. With `is_small` it is too small to fill a gang, if its groups are.
pub fn first_grid(random: &mut Rng, is_small: bool) -> Grid {
    let local = LOCAL_SIZES[random.usize(..if is_small { 5 } else { LOCAL_SIZES.len() })];
    grid(random, local, if is_small { 4 } else { MOST_ITEMS })
}

/// The grid of a first launch whose groups have several whole gangs in a row, or several rows.
pub fn joinable_grid(random: &mut Rng) -> Grid {
    let sizes: [&[usize]; 8] = [&[64], &[96], &[16, 1], &[4, 4, 4], &[16, 4], &[32, 3], &[16, 2, 2], &[8, 8]];
    let local = sizes[random.usize(..sizes.len())];
    grid(random, local, MOST_ITEMS)
}

fn grid(random: &mut Rng, local: &[usize], most_items: usize) -> Grid {
    let mut room = most_items / local.iter().product::<usize>();
    let global = local.iter().map(|size| {
        let groups = random.usize(1..=room.min(if local.len() == 1 { 70 } else { 9 }));
        room /= groups;
        size * groups
    });
    let global = global.collect();
    let shifted = random.u8(0..4) == 0;
    let offset = local.iter().map(|_| if shifted { random.usize(0..40) } else { 0 }).collect();
    Grid { global, local: local.to_vec(), offset }
}

impl Generator {
    /// All launches of a kernel of so many statements, and their sequence.
    pub fn launches(&mut self, first: Launch, statements: usize) -> (Vec<Launch>, Vec<usize>) {
        let others: Vec<_> = (0..OTHERS).map(|_| self.changed(first.clone())).collect();
        // The second launch differs, so that general code runs. One of them then comes more often than the rest.
        let favourite = self.random.usize(0..=OTHERS);
        let length = if statements <= MOST_STATEMENTS { SEQUENCE_LENGTH } else { self.random.usize(1..=2) };
        let later =
            (2..SEQUENCE_LENGTH).map(|_| if self.one_in(2) { favourite } else { self.random.usize(0..=OTHERS) });
        ([first].into_iter().chain(others).collect(), [0, 1].into_iter().chain(later).take(length).collect())
    }

    fn changed(&mut self, mut launch: Launch) -> Launch {
        if self.one_in(2) {
            launch.grid = self.smaller_grid(&launch.grid);
        }
        for Argument { name, input } in &mut launch.arguments {
            match (name.as_str(), input) {
                ("u", Input::Word(word)) if self.one_in(2) => *word = Type::UINT.random_bits(&mut self.random) as u32,
                ("n", Input::Word(word)) if self.one_in(2) => *word = self.row_length(),
                ("a" | "b", Input::Buffer(bytes)) if self.features.out_of_range && self.one_in(2) => {
                    bytes.truncate(4 * self.random.usize(1..400));
                }
                // So many bytes are a whole number of elements of any type.
                (_, Input::Buffer(bytes)) if self.one_in(8) => bytes.extend([0x5a; 128]),
                (_, Input::Local(words)) if self.one_in(2) => *words += self.random.usize(1..200),
                _ => {}
            }
        }
        launch
    }

    /// A grid with no more work-items, so that each still owns its part of the outputs.
    fn smaller_grid(&mut self, first: &Grid) -> Grid {
        let fits = |local: &&[usize]| local.len() == first.local.len() && local.iter().product::<usize>() <= self.items;
        let sizes: Vec<&[usize]> = LOCAL_SIZES.into_iter().filter(fits).collect();
        // The source of a kernel with barriers is written for its groups' size.
        let local = if self.features.barriers || self.one_in(2) { &first.local } else { self.pick(&sizes) };
        let mut grid = grid(&mut self.random, local, self.items);
        if self.features.generic && !self.features.barriers && !self.features.waits {
            // The last group along each dimension may be short.
            grid.global.iter_mut().zip(local).for_each(|(global, &local)| *global -= self.random.usize(..local));
        }
        grid
    }
}

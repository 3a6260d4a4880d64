//! A range of source text.

/// A range of source text. The default span points nowhere.
///
/// All files of a [`Sources`](crate::Sources) share one space of positions. A token out of a macro's body instead has
/// the number of its expansion in `start` and its position in the macro's definition in `end`. So only `Sources` can
/// tell what a span means, and only [`Span::to`] can join two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    /// The first position.
    pub start: u32,
    /// The position after the last.
    pub end: u32,
}

impl Span {
    /// Positions in files stay below this bit, which marks an expansion.
    pub(crate) const EXPANDED: u32 = 1 << 31;

    /// From this span to the end of `last`; or this span alone, where the two are not one stretch of text.
    pub fn to(self, last: Span) -> Span {
        if self.is_nowhere() {
            last
        } else if (self.start | last.start) & Self::EXPANDED != 0 || last.end < self.end {
            self
        } else {
            Span { start: self.start, end: last.end }
        }
    }

    /// Whether this is the default span.
    pub fn is_nowhere(self) -> bool {
        self.start == 0
    }

    pub(crate) fn expansion(self) -> Option<usize> {
        (self.start & Self::EXPANDED != 0).then_some((self.start & !Self::EXPANDED) as usize)
    }
}

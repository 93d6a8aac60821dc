//! Telling what a person typed from what an agent only suggests, which it draws dim.

/// A screen without its SGR sequences. Both texts have the same length, so a range of one fits the other.
pub(crate) struct Unstyled {
    pub(crate) all: String,
    /// With spaces in place of what was dim.
    pub(crate) bright: String,
}

#[derive(Clone, Copy, Default)]
struct Style {
    dim: bool,
    inverse: bool,
}

impl Style {
    fn apply(&mut self, parameters: &str) {
        let mut codes = parameters.split(';');
        while let Some(code) = codes.next() {
            match code {
                "" | "0" | "00" => *self = Self::default(),
                "2" | "02" => self.dim = true,
                "22" => self.dim = false,
                "7" | "07" => self.inverse = true,
                "27" => self.inverse = false,
                // The numbers of a colour are no codes.
                "38" | "48" | "58" => {
                    let last = if codes.next() == Some("2") { 2 } else { 0 };
                    codes.nth(last);
                }
                _ => {}
            }
        }
    }
}

impl Unstyled {
    pub(crate) fn of(screen: &str) -> Self {
        let (mut cells, mut style) = (Vec::new(), Style::default());
        for (index, piece) in screen.split("\x1b[").enumerate() {
            let (parameters, text) =
                piece.split_once('m').filter(|_| index > 0).map_or((None, piece), |(p, t)| (Some(p), t));
            parameters.into_iter().for_each(|parameters| style.apply(parameters));
            cells.extend(text.chars().filter(|c| *c != '\r').map(|character| (character, style)));
        }
        let (mut all, mut bright) = (String::new(), String::new());
        for (index, &(character, style)) in cells.iter().enumerate() {
            // Claude Code draws its cursor on a suggestion's first letter, which is then inverse and not dim.
            let is_cursor =
                style.inverse && cells.get(index + 1).is_some_and(|(next, style)| style.dim && *next != '\n');
            all.push(character);
            match (style.dim || is_cursor) && character != '\n' {
                true => bright.extend(std::iter::repeat_n(' ', character.len_utf8())),
                false => bright.push(character),
            }
        }
        Self { all, bright }
    }
}

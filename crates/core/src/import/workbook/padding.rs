//! Number formats that pad a code with zeros, such as `00000` or `"SKU-"0000`.

/// Excel's own limit.
const FORMAT_BYTES: usize = 255;

/// Such a format. It may choose by the number, as `[<=99999]00000;00000-0000` does.
pub(super) struct Padding {
    first: Section,
    /// The highest number that the first section takes, and the section for the others.
    above: Option<(f64, Section)>,
}

impl Padding {
    /// `None` for a format of quantities, whose cells give their values.
    pub fn of(format: &str) -> Option<Self> {
        if format.len() > FORMAT_BYTES {
            return None;
        }
        let mut sections = format.split(';');
        let first = sections.next()?;
        let above = match highest(first) {
            Some(highest) => Some((highest, Section::read(sections.next()?)?)),
            None => None,
        };
        let first = Section::read(first).filter(Section::pads)?;
        Some(Self { first, above })
    }

    /// As the sheet shows it, if it is whole.
    pub fn show(&self, number: f64) -> Option<String> {
        if number.fract() != 0.0 || !(0.0..1e15).contains(&number) {
            return None;
        }
        let section = match &self.above {
            Some((highest, section)) if number > *highest => section,
            _ => &self.first,
        };
        Some(section.show(&(number as u64).to_string()))
    }
}

fn highest(section: &str) -> Option<f64> {
    let (_, condition) = section.split_once("[<")?;
    let (bound, _) = condition.split_once(']')?;
    match bound.strip_prefix('=') {
        Some(bound) => bound.parse().ok(),
        None => Some(bound.parse::<f64>().ok()? - 1.0),
    }
}

#[derive(PartialEq)]
enum Place {
    /// A digit, or else a zero.
    Zero,
    /// A digit, or else nothing.
    Optional,
    Literal(char),
}

struct Section(Vec<Place>);

impl Section {
    fn read(section: &str) -> Option<Self> {
        let mut places = Vec::new();
        let mut rest = section.chars();
        while let Some(symbol) = rest.next() {
            match symbol {
                '0' => places.push(Place::Zero),
                '#' => places.push(Place::Optional),
                '\\' => places.push(Place::Literal(rest.next()?)),
                '"' => places.extend(rest.by_ref().take_while(|c| *c != '"').map(Place::Literal)),
                // A colour, a condition or a locale.
                '[' => _ = rest.find(|c| *c == ']')?,
                // Spacing, of the width of the next symbol.
                '_' | '*' => _ = rest.next()?,
                '-' | ' ' | '(' | ')' | '+' | ':' | '/' => places.push(Place::Literal(symbol)),
                _ => return None,
            }
        }
        Some(Self(places))
    }

    /// Whether a zero stands before the last digit.
    fn pads(&self) -> bool {
        let from_first_zero = self.0.iter().skip_while(|place| **place != Place::Zero);
        from_first_zero.filter(|place| place.is_digit()).count() > 1
    }

    /// Fills the places from the right. The first takes all the digits that are left.
    fn show(&self, digits: &str) -> String {
        let first = self.0.iter().position(Place::is_digit);
        let mut digits = digits.chars().rev();
        let mut backwards = Vec::new();
        for (index, place) in self.0.iter().enumerate().rev() {
            match place {
                Place::Zero => backwards.push(digits.next().unwrap_or('0')),
                Place::Optional => backwards.extend(digits.next()),
                Place::Literal(symbol) => backwards.push(*symbol),
            }
            if Some(index) == first {
                backwards.extend(digits.by_ref());
            }
        }
        let shown: String = backwards.into_iter().rev().collect();
        shown.trim().to_owned()
    }
}

impl Place {
    fn is_digit(&self) -> bool {
        !matches!(self, Self::Literal(_))
    }
}
